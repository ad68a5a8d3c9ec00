//! Stand-ins that say what they were told to, in each back end's own format.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};
use tiny_http::{Header, Response};

pub const KEY: &str = "sk-made-up-0123456789";

pub struct Answer {
    /// 0 never answers.
    pub status: u16,
    pub header: Option<&'static str>,
    pub body: String,
}

pub struct Heard {
    pub path: String,
    pub headers: String,
    pub body: Value,
}

pub struct Server {
    pub address: String,
    pub heard: Arc<Mutex<Vec<Heard>>>,
}

impl Answer {
    pub fn raw(status: u16, header: Option<&'static str>, body: &str) -> Self {
        Self { status, header, body: body.into() }
    }

    /// `stop` is the API's word for how the reply ended.
    pub fn saying(backend: &str, text: &str, stop: &str) -> Self {
        let body = match backend {
            "openai" => json!({
                "choices": [{ "message": { "role": "assistant", "content": text, "refusal": null }, "finish_reason": stop }],
                "usage": { "prompt_tokens": 30, "completion_tokens": 7 },
            }),
            _ => json!({
                "content": [{ "type": "thinking", "thinking": "```\nno\n```" }, { "type": "text", "text": text }],
                "stop_reason": stop,
                "usage": { "input_tokens": 30, "output_tokens": 7 },
            }),
        };
        Self::raw(200, None, &body.to_string())
    }
}

impl Server {
    pub fn start(answers: Vec<Answer>) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let this = Self { address: format!("http://{}", server.server_addr()), heard: Arc::default() };
        let heard = this.heard.clone();
        thread::spawn(move || {
            let mut unanswered = vec![];
            for (mut request, Answer { status, header, body }) in server.incoming_requests().zip(answers) {
                let headers = request.headers().iter().map(|header| format!("{header}\n").to_lowercase()).collect();
                let sent = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                heard.lock().unwrap().push(Heard { path: request.url().into(), headers, body: sent });
                let mut response = Response::from_string(body).with_status_code(status);
                header.into_iter().for_each(|header| response.add_header(header.parse::<Header>().unwrap()));
                if status == 0 { unanswered.push(request) } else { request.respond(response).unwrap() }
            }
        });
        this
    }

    /// Those of both APIs.
    pub fn variables(&self) -> [(&str, &str); 4] {
        let at = self.address.as_str();
        [("OPENAI_BASE_URL", at), ("ANTHROPIC_BASE_URL", at), ("OPENAI_API_KEY", KEY), ("ANTHROPIC_API_KEY", KEY)]
    }
}

/// A program whose n-th run keeps what it was given in `folder`, as `n.args` and `n.prompt`, and then runs the n-th script.
pub fn program(folder: &Path, scripts: &[String]) -> String {
    for (number, script) in (1..).zip(scripts) {
        fs::write(folder.join(format!("{number}.sh")), script).unwrap();
    }
    let text = r#"#!/bin/sh
here=$(dirname "$0")
echo >> "$here/runs"
n=$(wc -l < "$here/runs")
echo "$*" > "$here/$n.args"
cat > "$here/$n.prompt"
. "$here/$n.sh"
"#;
    // A file that this process has had open for writing cannot be run while another thread forks.
    let (draft, path) = (folder.join("draft"), folder.join("stand in"));
    fs::write(&draft, text).unwrap();
    assert!(std::process::Command::new("cp").args([&draft, &path]).status().unwrap().success());
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

/// The script with which a stand-in for `backend` replies `text`.
pub fn printing(backend: &str, text: &str) -> String {
    let events = [
        json!({ "type": "error", "message": "Reconnecting... 1/5" }),
        json!({ "type": "item.completed", "item": { "type": "agent_message", "text": "Let me think." } }),
        json!({ "type": "item.completed", "item": { "type": "agent_message", "text": text } }),
        json!({ "type": "turn.completed", "usage": { "input_tokens": 30, "cached_input_tokens": 0, "output_tokens": 7 } }),
    ];
    let output = if backend == "codex" { events.map(|event| event.to_string()).join("\n") } else { text.into() };
    format!("cat <<'END_OF_REPLY'\n{output}\nEND_OF_REPLY\n")
}
