//! Anthropic's Messages API.

use serde_json::json;

use super::{
    Backend, Call,
    http::{Api, Service},
};
use crate::{Ending, Error, Reply, Settings, Tokens, settings::ANTHROPIC_KEY};

const DEFAULT_MODEL: &str = "claude-sonnet-5-6";
/// Thinking counts too. A much longer reply would have to be streamed.
const MOST_TOKENS: u32 = 20_000;
const SERVICE: Service = Service {
    address_variable: "ANTHROPIC_BASE_URL",
    default_address: "https://api.anthropic.com",
    key_variable: ANTHROPIC_KEY,
    headers: &[("anthropic-version", "2026-10-21")],
};

pub(super) struct Anthropic {
    api: Api,
    model: String,
}

impl Anthropic {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self { api: Api::new(&SERVICE, settings)?, model: settings.model_or(DEFAULT_MODEL) })
    }
}

impl Backend for Anthropic {
    fn name(&self) -> &str {
        &self.model
    }

    fn ask(&self, prompt: &str, effort: &str, call: &Call) -> Result<Reply, Error> {
        let body = json!({
            "model": self.model,
            "max_tokens": MOST_TOKENS,
            "messages": [{ "role": "user", "content": prompt }],
            "output_config": { "effort": effort },
        });
        let answer = self.api.post("v1/messages", body, "output_config", call)?;
        let blocks = answer["content"].as_array().ok_or_else(|| self.api.unexpected(&answer))?;
        let text = blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str());
        let ending = match answer["stop_reason"].as_str() {
            Some("refusal") => Ending::Refused,
            Some("max_tokens" | "model_context_window_exceeded") => Ending::Truncated,
            _ => Ending::Complete,
        };
        Ok(Reply {
            text: text.collect(),
            ending,
            tokens: Tokens::read(&answer["usage"], "input_tokens", "output_tokens"),
        })
    }

    fn probe(&self, call: &Call) -> Result<String, Error> {
        self.api.probe("v1/models", call)
    }
}
