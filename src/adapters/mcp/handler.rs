//! The MCP server over the registry.

use std::{convert::Infallible, sync::Arc};

use axum::http::request::Parts;
use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::{ErrorData, RoleServer, ServerHandler, model::*, service::RequestContext};
use tokio::sync::watch;

use super::{
    prompts,
    registry::{Output, Registry},
};
use crate::app::call::{Call, Caller};

#[derive(Clone)]
pub struct Handler {
    registry: Arc<Registry>,
    /// The one client of stdio. Over HTTP each request carries its own.
    caller: Option<Arc<Caller>>,
}

/// Marks a request for the list of tools, if its transport puts them into the reply.
#[derive(Clone)]
pub struct ToolsFollow;

impl Handler {
    pub fn for_http(registry: Arc<Registry>) -> Self {
        Self {
            registry,
            caller: None,
        }
    }

    pub fn for_caller(registry: Arc<Registry>, caller: Caller) -> Self {
        Self {
            registry,
            caller: Some(Arc::new(caller)),
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_prompts()
                .build(),
        )
        .with_server_info(Implementation::new(
            env!("CARGO_PKG_NAME"),
            env!("CARGO_PKG_VERSION"),
        ))
        .with_instructions(prompts::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = match of_request::<ToolsFollow>(&context) {
            Some(ToolsFollow) => Vec::new(),
            None => self.registry.tools().cloned().collect(),
        };
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    /// Some clients ask whatever the capabilities say, and give up on an error.
    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::default())
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt = prompts::get(&request.name, &request.arguments.unwrap_or_default());
        prompt
            .map(Into::into)
            .map_err(|message| ErrorData::invalid_params(message, None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(caller) = of_request(&context).or(self.caller.as_ref()) else {
            return Err(ErrorData::invalid_request("Not authenticated.", None));
        };
        let (report, reports) = watch::channel(Step::default());
        let progress = move |done, total| {
            // Progress must only ever rise, but a read that is made again starts over, and a part
            // of the work counts only its own.
            report.send_if_modified(|step| {
                let has_risen = done > step.done;
                step.done = step.done.max(done);
                step.total = step.total.max(total);
                has_risen
            });
        };
        let call = Call {
            caller,
            arguments: request.arguments.unwrap_or_default(),
            progress: &progress,
        };
        tokio::select! {
            output = self.registry.call(&request.name, call) => match output {
                Ok(output) => Ok(result(output).into()),
                Err(message) => Err(ErrorData::invalid_params(message, None)),
            },
            () = context.ct.cancelled() => Err(ErrorData::internal_error("Cancelled.", None)),
            never = forward_progress(reports, &context) => match never {},
        }
    }
}

/// What the HTTP endpoint has attached to the request.
fn of_request<T: Send + Sync + 'static>(context: &RequestContext<RoleServer>) -> Option<&T> {
    context.extensions.get::<Parts>()?.extensions.get()
}

#[derive(Clone, Copy, Default)]
struct Step {
    done: usize,
    total: usize,
}

async fn forward_progress(
    mut reports: watch::Receiver<Step>,
    context: &RequestContext<RoleServer>,
) -> Infallible {
    while let Some(token) = context.meta.get_progress_token()
        && reports.changed().await.is_ok()
    {
        let step = *reports.borrow_and_update();
        let notice = ProgressNotificationParam::new(token, step.done as f64)
            .with_total(step.total as f64)
            .with_message("items read");
        context.peer.notify_progress(notice).await.ok();
    }
    std::future::pending().await
}

fn result(
    Output {
        json,
        is_error,
        png,
    }: Output,
) -> CallToolResult {
    let text = ContentBlock::text(json.to_string());
    if is_error {
        return CallToolResult::error(vec![text]);
    }
    let image = png.map(|png| ContentBlock::image(STANDARD.encode(png), "image/png"));
    let mut result = CallToolResult::success([text].into_iter().chain(image).collect());
    result.structured_content = Some(json);
    result
}
