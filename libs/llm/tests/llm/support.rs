use askgraph_llm::{
    Allowance, CallLog, Completion, FailureKind, Message, Models, Request, Tool, Turn, Weight,
};
use askgraph_semantic::project::Project;
use serde_json::{Value, json};

pub const KEY: &str = "sk-test-0123456789abcdefWXYZ";
pub const PLENTY: Allowance = Allowance { tokens: 1_000_000, cost: None };

pub fn project(settings: &str) -> Result<Project, String> {
    let yaml = format!("sources: {{}}\ndatasets: {{}}\n{settings}");
    Project::parse(&yaml).map_err(|error| error.to_string())
}

/// One model for chat and embeddings. `settings` are further entries of it, in YAML.
pub fn models(url: &str, settings: &str) -> Models {
    let model = format!("{{url: '{url}', model: m, key: '${{KEY}}', {settings}}}");
    let agents = "agents: {default: {light: it, embedding: it}}";
    let project = project(&format!("models: {{it: {model}}}\n{agents}")).unwrap();
    Models::of(&project, project.agent(None).unwrap(), &|_| Some(KEY.into())).unwrap()
}

pub fn question(text: &str) -> Request {
    Request { messages: vec![Message::User(text.into())], tools: Vec::new() }
}

pub fn with_tool(text: &str) -> Request {
    let parameters =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    let tool = Tool { name: "weather".into(), description: "The weather now".into(), parameters };
    Request { tools: vec![tool], ..question(text) }
}

/// The conversation after a turn whose calls were all answered.
pub fn answered(mut request: Request, turn: &Turn) -> Request {
    request.messages.push(Message::Assistant(turn.clone()));
    let answer = |id: &String| Message::Tool { call_id: id.clone(), content: "Rain".into() };
    request.messages.extend(turn.calls.iter().map(|call| answer(&call.id)));
    request
}

pub struct Heard {
    completion: Completion,
    pub pieces: Vec<String>,
}

pub async fn ask(models: &Models, request: &Request) -> Heard {
    ask_within(models, request, PLENTY).await
}

pub async fn ask_within(models: &Models, request: &Request, allowance: Allowance) -> Heard {
    let mut pieces = Vec::new();
    let client = models.get(Weight::Light).unwrap();
    let completion = client.complete(request, allowance, &mut |it| pieces.push(it.into())).await;
    Heard { completion, pieces }
}

impl Heard {
    #[track_caller]
    pub fn turn(&self) -> &Turn {
        let turn = self.completion.turn.as_ref().unwrap();
        assert_eq!(self.pieces.concat(), turn.text);
        turn
    }

    /// The arguments of each call.
    #[track_caller]
    pub fn arguments(&self) -> Value {
        self.turn().calls.iter().map(|call| call.arguments.clone()).collect()
    }

    #[track_caller]
    pub fn failure(&self, kind: FailureKind) -> &str {
        let failure = self.completion.turn.as_ref().unwrap_err();
        assert_eq!((failure.kind, self.log().outcome.as_str()), (kind, kind.as_str()), "{failure}");
        &failure.message
    }

    pub fn log(&self) -> &CallLog {
        &self.completion.call
    }
}
