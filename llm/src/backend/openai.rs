//! Chat Completions, which OpenAI and nearly every local server offer.

use serde_json::json;

use super::{
    Backend, Call,
    http::{Api, Service},
};
use crate::{Ending, Error, Reply, Settings, Tokens, settings::OPENAI_KEY};

pub(super) const DEFAULT_MODEL: &str = "gpt-6-luna";
const SERVICE: Service = Service {
    address_variable: "OPENAI_BASE_URL",
    default_address: "https://api.openai.com/v1",
    key_variable: OPENAI_KEY,
    headers: &[],
};

pub(super) struct OpenAi {
    api: Api,
    model: String,
}

impl OpenAi {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self { api: Api::new(&SERVICE, settings)?, model: settings.model_or(DEFAULT_MODEL) })
    }
}

impl Backend for OpenAi {
    fn name(&self) -> &str {
        &self.model
    }

    fn ask(&self, prompt: &str, effort: &str, call: &Call) -> Result<Reply, Error> {
        let body = json!({ "model": self.model, "messages": [{ "role": "user", "content": prompt }], "reasoning_effort": effort });
        let answer = self.api.post("chat/completions", body, "reasoning_effort", call)?;
        let choice = &answer["choices"][0];
        let message =
            Some(&choice["message"]).filter(|it| it.is_object()).ok_or_else(|| self.api.unexpected(&answer))?;
        let refusal = message["refusal"].as_str().filter(|text| !text.is_empty());
        let ending = match (refusal, choice["finish_reason"].as_str()) {
            (Some(_), _) | (_, Some("content_filter")) => Ending::Refused,
            (_, Some("length")) => Ending::Truncated,
            _ => Ending::Complete,
        };
        let text = refusal.or(message["content"].as_str()).unwrap_or_default().into();
        Ok(Reply { text, ending, tokens: Tokens::read(&answer["usage"], "prompt_tokens", "completion_tokens") })
    }

    fn probe(&self, call: &Call) -> Result<String, Error> {
        self.api.probe("models", call)
    }
}
