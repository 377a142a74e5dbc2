//! Cutting a list into pages.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    notes::Notes,
    scope::Scope,
    window::{Longest, WindowArgs},
};
use crate::domain::{
    cursor::{Cursor, fingerprint},
    error::Result,
    time::Window,
};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct PageArgs {
    pub limit: Option<NonZeroUsize>,
    /// next_cursor of the same question
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Page {
    pub result_count: usize,
    pub total_count: usize,
    pub next_cursor: Option<String>,
}

impl Page {
    pub fn is_cut(&self) -> bool {
        self.next_cursor.is_some()
    }
}

/// A page of a tool whose clients do not expect every field.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ShortPage {
    total_count: usize,
    next_cursor: Option<String>,
}

impl From<Page> for ShortPage {
    fn from(page: Page) -> Self {
        Self {
            total_count: page.total_count,
            next_cursor: page.next_cursor,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Pager {
    pub limit: usize,
    /// Where this page starts.
    pub at: Cursor,
    resumed: bool,
}

impl PageArgs {
    pub fn pager(&self, default: usize, most: usize) -> Result<Pager> {
        let cursor = self.cursor.as_deref().map(Cursor::decode).transpose()?;
        let limit = self.limit.map_or(default, NonZeroUsize::get).min(most);
        Ok(Pager {
            limit,
            at: cursor.unwrap_or_default(),
            resumed: cursor.is_some(),
        })
    }
}

impl Pager {
    /// A later page keeps the window of the first, which is checked against the policy again.
    pub fn window(
        &mut self,
        scope: &Scope,
        args: &WindowArgs,
        longest: impl Into<Longest>,
        notes: &mut Notes,
    ) -> Result<Window> {
        if !self.resumed {
            let window = args.accept(scope, longest, notes)?;
            self.at.window = window.span();
            self.at.spelling = fingerprint(args);
            self.at.time = window.span().from;
            return Ok(window);
        }
        let pinned = self.at.window;
        let same_start = args.start(scope)? == pinned.from;
        let same_end = args.end(scope)?.is_none_or(|to| to == pinned.to);
        let same_window = self.at.spelling == fingerprint(args) || (same_start && same_end);
        if !same_window || !pinned.contains(self.at.time) {
            return Err(Cursor::foreign());
        }
        longest.into().accept(scope, pinned.from, Some(pinned.to))
    }

    /// Ties the pages to one question: the tool, and whatever decides what its list holds.
    pub fn bind(self, question: impl Serialize) -> Result<Pages> {
        let question = fingerprint(question);
        if self.resumed && self.at.question != question {
            return Err(Cursor::foreign());
        }
        Ok(Pages {
            limit: self.limit,
            at: Cursor {
                question,
                ..self.at
            },
        })
    }
}

/// A pager whose cursor is known to belong to the question at hand.
#[derive(Debug, Clone, Copy)]
pub struct Pages {
    limit: usize,
    at: Cursor,
}

impl Pages {
    /// For a list that is paged by time.
    pub fn cursor(&self, next: Cursor) -> String {
        Cursor {
            question: self.at.question,
            ..next
        }
        .encode()
    }

    /// This page of a whole list.
    pub fn cut<T>(&self, all: Vec<T>) -> (Vec<T>, Page) {
        let total = all.len();
        let shown: Vec<_> = all
            .into_iter()
            .skip(self.at.skip)
            .take(self.limit)
            .collect();
        let page = self.page(shown.len(), total);
        (shown, page)
    }

    /// For a list that is paged by position.
    pub fn page(&self, result_count: usize, total_count: usize) -> Page {
        let next = Cursor {
            skip: self.at.skip + result_count,
            ..self.at
        };
        Page {
            result_count,
            total_count,
            next_cursor: (next.skip < total_count).then(|| next.encode()),
        }
    }
}
