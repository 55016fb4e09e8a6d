//! Whose mailbox this is.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Mailbox, NoArguments};
use crate::call::Call;
use crate::error::Result;

/// An upstream that does not tell one of these leaves it out.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub email_address: Option<String>,
    pub messages_total: Option<u64>,
    pub threads_total: Option<u64>,
}

impl Mailbox {
    pub async fn get_profile(&self, call: &Call, _: NoArguments) -> Result<Report> {
        let profile = self.upstream.profile(call).await?;
        Ok(Report {
            email_address: profile.email,
            messages_total: profile.messages,
            threads_total: profile.threads,
        })
    }

    /// A live call that shows whether the upstream works. Gives the address, where it is known.
    pub async fn probe(&self, call: &Call) -> Result<Option<String>> {
        Ok(self.upstream.probe(call).await?.email)
    }
}
