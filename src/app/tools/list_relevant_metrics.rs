use std::{cmp::Reverse, collections::HashMap};

use super::prelude::*;
use crate::{
    app::read::carried::older_values,
    domain::{item::Item, number::Num, text::if_set},
    ports::{HostDetail, ItemMatch, ItemParts, ItemQuery},
};

const MOST_TEXT_ITEMS: usize = 5;

pub struct ListRelevantMetrics;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    host: HostArgs,
    /// Any of them, any case, in name, key or tags. Omit to list all
    keywords: Option<Vec<String>>,
    /// true leaves out tags and settings, which halves the answer
    brief: Option<bool>,
    #[serde(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    host: HostView,
    metrics: Vec<Row>,
    /// The first few text or log items that match too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    text_item_keys: Vec<CodeText>,
    #[serde(flatten)]
    page: Page,
    partial: bool,
    /// Never true: all of the host's items are searched.
    catalog_truncated: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Row {
    Full(Metric),
    Brief(BriefMetric),
}

#[derive(Serialize, JsonSchema)]
struct Metric {
    #[serde(flatten)]
    item: ItemView,
    relevance_score: usize,
    #[serde(flatten)]
    last: Last,
    /// The item's own settings, which Zabbix's global housekeeping can override.
    history_retention: String,
    trends_retention: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct BriefMetric {
    item_id: ItemId,
    name: HostText,
    key: CodeText,
    unit: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    disabled: bool,
    /// Why it is not supported.
    error: Option<String>,
    #[serde(flatten)]
    last: Last,
}

#[derive(Serialize, JsonSchema)]
struct Last {
    last_clock: Option<Time>,
    last_value: Option<Num>,
    /// What the last value means, for an item with a value map.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_value_text: Option<HostText>,
}

impl Row {
    fn new(Match { score, item }: Match, last: Last, is_brief: bool) -> Self {
        if is_brief {
            return Self::Brief(BriefMetric {
                item_id: item.id,
                name: item.name.clone(),
                key: item.key.clone(),
                unit: if_set(item.unit.clone()),
                disabled: !item.enabled,
                error: error_of(&item),
                last,
            });
        }
        Self::Full(Metric {
            item: ItemView::from(&*item),
            relevance_score: score,
            history_retention: item.history_retention.clone(),
            trends_retention: item.trends_retention.clone(),
            last,
        })
    }
}

const LATEST: ItemParts = ItemParts {
    tags: false,
    throttle: true,
    latest: true,
    value_map: true,
};

impl Tool for ListRelevantMetrics {
    const NAME: &str = "list_relevant_metrics";
    const DESCRIPTION: &str = "Search a host's numeric items by keyword, with their last values. \
        Use it to get the item keys or ids that the metric tools need, with brief: true. Up to 100 \
        a page.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Any;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, notes: &mut Notes) -> Result<Answer> {
        let pager = request.page.pager(30, 100)?;
        let keywords = keywords(&request.keywords.unwrap_or_default());
        let read = |host| read(scope, host, &keywords, pager.limit);
        let (host, catalog) = scope
            .with_host(&request.host, HostDetail::Names, read)
            .await?;
        let pages = pager.bind((Self::NAME, host.id(), &keywords))?;

        let mut numeric = Vec::new();
        let mut texts = Vec::new();
        for item in catalog.items {
            let score = relevance(&item, &keywords);
            if score == 0 && !keywords.is_empty() {
                continue;
            }
            if item.value_type.is_numeric() {
                numeric.push(Match { score, item });
            } else {
                texts.push(item.key.clone());
            }
        }
        numeric.sort_by_cached_key(|Match { score, item }| {
            (
                Reverse(*score),
                !item.enabled,
                item.name.shown().into_owned(),
                item.id,
            )
        });
        let (shown, page) = pages.cut(numeric);
        if !texts.is_empty() {
            notes.add(format!(
                "{} text or log items match too: text_item_keys has the first. Read them with \
                 get_item_values.",
                texts.len()
            ));
        } else if page.total_count == 0 {
            notes.add("No item matches. Try shorter keywords, or none to list every numeric item.");
        }

        let lasts = last_values(scope, &shown, catalog.likely_shown).await?;
        if lasts.iter().any(|last| last.last_value.is_none()) {
            notes.add(
                "A null last_value means that Zabbix has none from the last day, or keeps no \
                 history of the item.",
            );
        }
        let is_brief = request.brief.unwrap_or(false);
        let rows = shown.into_iter().zip(lasts);
        let rows = rows.map(|(found, last)| Row::new(found, last, is_brief));
        Ok(Answer {
            host: HostView::from(&host),
            metrics: rows.collect(),
            text_item_keys: texts.into_iter().take(MOST_TEXT_ITEMS).collect(),
            partial: page.is_cut(),
            page,
            catalog_truncated: false,
        })
    }
}

struct Catalog {
    items: Vec<Allowed<Item>>,
    /// With their last values, which cost a query each.
    likely_shown: Vec<Allowed<Item>>,
}

struct Match {
    score: usize,
    item: Allowed<Item>,
}

fn keywords(given: &[String]) -> Vec<String> {
    let words = given.iter().flat_map(|words| words.split(", "));
    let words = words.filter(|word| !word.trim().is_empty());
    words.map(str::to_lowercase).unique().collect()
}

async fn read(
    scope: &Scope<'_>,
    host: HostId,
    keywords: &[String],
    limit: usize,
) -> Result<Catalog> {
    let all = ItemQuery::of_host(
        host,
        ItemMatch::Any,
        ItemParts {
            tags: true,
            ..ItemParts::default()
        },
    );
    let mut likely = ItemQuery {
        matching: ItemMatch::EnabledNumeric,
        limit: Some(limit),
        with: LATEST,
        ..all.clone()
    };
    if !keywords.is_empty() {
        likely.matching = ItemMatch::Containing(keywords.to_vec());
    }
    let (items, likely_shown) = futures::try_join!(scope.items(all), scope.items(likely))?;
    Ok(Catalog {
        items,
        likely_shown,
    })
}

async fn last_values(
    scope: &Scope<'_>,
    shown: &[Match],
    known: Vec<Allowed<Item>>,
) -> Result<Vec<Last>> {
    let mut known: HashMap<_, _> = known.into_iter().map(|item| (item.id, item)).collect();
    let missing = shown
        .iter()
        .map(|found| found.item.id)
        .filter(|id| !known.contains_key(id));
    let rest = scope
        .items(ItemQuery::by_id(missing.collect(), LATEST))
        .await?;
    known.extend(rest.into_iter().map(|item| (item.id, item)));
    let detailed = shown.iter().filter_map(|found| known.get(&found.item.id));
    let detailed = detailed.cloned().collect_vec();
    let older = older_values(scope, &detailed, &[]).await?;

    let mut lasts = Vec::new();
    for Match { item, .. } in shown {
        let detailed = known.get(&item.id).unwrap_or(item);
        let last = detailed.latest_number().or(older.get(&item.id).copied());
        lasts.push(Last {
            last_clock: last.map(|last| last.time),
            last_value: last.map(|last| last.value),
            last_value_text: last.and_then(|last| detailed.in_words(last.value)),
        });
    }
    Ok(lasts)
}

fn relevance(item: &Item, keywords: &[String]) -> usize {
    let name = item.name.shown().to_lowercase();
    let key = item.key.shown().to_lowercase();
    let tags = item
        .tags
        .iter()
        .map(|tag| tag.shown())
        .map(|tag| format!("{}:{}", tag.tag, tag.value));
    let tags = tags.format(" ").to_string().to_lowercase();
    let anywhere = format!("{name} {key} {tags}");
    let mut score = 0;
    for keyword in keywords {
        let is_scattered = keyword
            .split_whitespace()
            .all(|word| anywhere.contains(word));
        score += 10 * usize::from(name == *keyword || key == *keyword);
        score += 4 * usize::from(name.contains(keyword));
        score += 3 * usize::from(key.contains(keyword));
        score += 2 * usize::from(tags.contains(keyword));
        score += usize::from(is_scattered);
    }
    score
}
