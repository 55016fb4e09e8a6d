//! Google's error replies.

use serde_json::{Value, json};

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub status: u16,
    pub reason: String,
    pub message: String,
    /// Epoch seconds, on a refusal for the minute's quota.
    pub window_start: Option<i64>,
}

impl Failure {
    pub fn new(status: u16, reason: &str, message: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
            message: message.into(),
            window_start: None,
        }
    }

    /// With the message that Google gives for that reason.
    pub fn usual(status: u16, reason: &str) -> Self {
        let message = match (status, reason) {
            (429, _) => "Too many concurrent requests for user.",
            (_, "rateLimitExceeded" | "userRateLimitExceeded") => {
                "Quota exceeded for quota metric 'Total Query Cost' and limit 'Units per minute per user'."
            }
            (_, "dailyLimitExceeded") => "Daily Limit Exceeded",
            (_, "insufficientPermissions") => "Request had insufficient authentication scopes.",
            (_, "accessNotConfigured") => {
                "This API has not been used in project 1234 before or it is disabled. Enable it by visiting \
                 https://console.developers.google.com/apis/library?project=1234 then retry."
            }
            (_, "domainPolicy") => "The domain administrators have disabled Gmail apps.",
            (_, "failedPrecondition") => "Precondition check failed.",
            (401, _) => "Request had invalid authentication credentials.",
            (404, _) => "Requested entity was not found.",
            (503, _) => "The service is currently unavailable.",
            (500.., _) => "Internal error encountered.",
            _ => "The request was refused.",
        };
        Self::new(status, reason, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "invalidArgument", message)
    }

    pub fn not_found() -> Self {
        Self::usual(404, "notFound")
    }

    pub fn status_name(&self) -> &'static str {
        match self.status {
            400 if self.reason == "failedPrecondition" => "FAILED_PRECONDITION",
            400 => "INVALID_ARGUMENT",
            401 => "UNAUTHENTICATED",
            403 => "PERMISSION_DENIED",
            404 => "NOT_FOUND",
            409 => "ABORTED",
            429 => "RESOURCE_EXHAUSTED",
            503 => "UNAVAILABLE",
            _ => "INTERNAL",
        }
    }

    pub fn body(&self) -> Value {
        let domain = if self.reason.ends_with("LimitExceeded") {
            "usageLimits"
        } else {
            "global"
        };
        let mut error = json!({
            "code": self.status,
            "message": self.message,
            "errors": [{"message": self.message, "domain": domain, "reason": self.reason}],
            "status": self.status_name(),
        });
        if let Some(start) = self.window_start {
            let metadata = json!({"window_start_time": start.to_string()});
            error["details"] = json!([{"reason": "RATE_LIMIT_EXCEEDED", "metadata": metadata}]);
        }
        json!({"error": error})
    }
}
