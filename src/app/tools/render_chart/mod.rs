mod curves;
mod problems;

use self::problems::ShadedProblem;
use super::prelude::*;
use crate::domain::{
    chart::{Chart, Curve, Earlier, Shift},
    host::Host,
    series::{Aggregation, Series},
};

const MOST_HOSTS: usize = 6;

pub struct RenderChart;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    host: HostArgs,
    /// Up to 6, to compare
    hosts: Option<Vec<String>>,
    #[serde(flatten)]
    items: ItemsArgs,
    #[serde(flatten)]
    window: WindowArgs,
    /// Adds the period this much earlier
    compare_with: Option<Shift>,
    title: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Answer {
    /// If there is one.
    #[serde(flatten)]
    host: Option<HostView>,
    /// If there are several.
    hosts: Option<Vec<HostView>>,
    #[serde(flatten)]
    window: WindowView,
    earlier_window: Option<Span>,
    aggregation: Aggregation,
    /// Host by host. Those of `earlier_window` follow, in the same order.
    series: Vec<DrawnSeries>,
    problems_shaded: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<ShadedProblem>,
    #[serde(skip)]
    chart: Option<Chart>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct DrawnSeries {
    /// If the chart has several.
    host: Option<String>,
    /// Set if it is of `earlier_window`.
    earlier: Option<bool>,
    #[serde(flatten)]
    series: BriefSeries,
}

impl Tool for RenderChart {
    const NAME: &str = "render_chart";
    const DESCRIPTION: &str = "A PNG chart of numeric items over up to 400 days, in local time \
        with their problems shaded, and their summary. Use it for a picture that people will see; \
        quote numbers from the summary.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Historical;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, notes: &mut Notes) -> Result<Answer> {
        let zone = &scope.site.zone;
        let window = request.window.accept(scope, Longest::Long, notes)?;
        let span = window.span();
        let earlier = request
            .compare_with
            .map(|shift| Earlier::than(span, shift, zone));
        let accept = |Earlier { span, .. }| Longest::Long.accept(scope, span.from, Some(span.to));
        let earlier_window = earlier.map(accept).transpose()?;
        let refs = request.items.refs(&scope.site.limits)?;
        let asked = hosts_asked(scope, request.host, request.hosts, &refs)?;
        let read = |items: Vec<_>| async move {
            futures::try_join!(
                curves::read(scope, &items, window, earlier_window),
                problems::read(scope, &items, span),
            )
        };
        let (hosts, (mut curves, problems)) = scope.with_items_of(&asked, &refs, read).await?;
        let problems = notes.keep(problems);

        let are_several = hosts.len() > 1;
        let series = curves
            .iter()
            .map(|curve| drawn(scope, curve, &hosts))
            .collect();
        if let Some(earlier) = earlier {
            for curve in curves.iter_mut().filter(|curve| curve.is_earlier) {
                earlier.move_on(&mut curve.series, zone);
            }
            notes.add("Problems are shaded for window only, not for earlier_window.");
        }
        let names = hosts
            .iter()
            .map(|host| host.names.name.shown().into_owned())
            .collect_vec();
        let shades = problems.iter().map(|it| problems::shade(it, &hosts, span));
        Ok(Answer {
            host: (!are_several).then(|| HostView::from(&hosts[0])),
            hosts: are_several.then(|| hosts.iter().map(HostView::from).collect()),
            window: WindowView::new(scope, span),
            earlier_window: earlier.map(|earlier| earlier.span),
            aggregation: curves[0].series.plan.aggregation,
            problems_shaded: problems.len(),
            problems: problems::listed(&problems, &hosts, notes),
            chart: Some(Chart {
                title: request.title.unwrap_or_else(|| names.join(", ")),
                hosts: if are_several { names } else { Vec::new() },
                zone: zone.clone(),
                problems: shades.collect(),
                span,
                earlier,
                curves,
            }),
            series,
        })
    }

    fn chart(answer: &mut Answer) -> Option<Chart> {
        answer.chart.take()
    }
}

fn hosts_asked(
    scope: &Scope<'_>,
    host: HostArgs,
    names: Option<Vec<String>>,
    refs: &[ItemRef],
) -> Result<Vec<HostArgs>> {
    let mut hosts = Vec::new();
    for name in names.into_iter().flatten().unique() {
        hosts.push(HostArgs {
            host: Some(name),
            host_id: None,
        });
    }
    if host.is_given() || hosts.is_empty() {
        hosts.insert(0, host);
    }
    let count = hosts.len();
    if count > MOST_HOSTS {
        let message = format!("{count} hosts were given; a chart takes {MOST_HOSTS} at most.");
        return Err(Code::InvalidArgument.error(message));
    }
    if count > 1 && refs.iter().any(|item| matches!(item, ItemRef::Id(_))) {
        let message = "An item's id belongs to one host. With several, give items by key or name.";
        return Err(Code::InvalidArgument.error(message));
    }
    let most = scope.site.limits.items_per_call;
    if count * refs.len() > most {
        let message = format!(
            "{} items of {count} hosts are more than {most} in all.",
            refs.len()
        );
        return Err(Code::ItemLimitExceeded.error(message));
    }
    Ok(hosts)
}

fn drawn(scope: &Scope<'_>, curve: &Curve, hosts: &[Allowed<Host>]) -> DrawnSeries {
    let without_points = Series {
        points: Vec::new(),
        ..curve.series.clone()
    };
    DrawnSeries {
        host: (hosts.len() > 1).then(|| hosts[curve.host].names.host.clone()),
        earlier: curve.is_earlier.then_some(true),
        series: SeriesView::new(scope, without_points).into(),
    }
}
