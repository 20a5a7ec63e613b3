//! The conditional formats that judge a cell against the others of its range: ranks, duplicates, colour
//! scales, bars and icons.

use std::collections::HashMap;

use xldiff_snapshot::{Calendar, Object, Sheet, Theme, Value};

pub(super) type Rgb = [u8; 3];

pub(super) enum Graphic {
    Fill(Rgb),
    /// The length is in percent.
    Bar(u8, Rgb),
    /// A sign stands for the set's own icon.
    Icon(char, Rgb),
}

const ICON_COLORS: [Rgb; 3] = [[0xD6, 0x3B, 0x2F], [0xD9, 0x9A, 0x00], [0x2E, 0x9E, 0x5B]];

/// The cells under one rule.
pub(super) struct Population<'a> {
    rule: &'a Object,
    kind: &'a str,
    /// In order.
    numbers: Vec<f64>,
    mean: f64,
    counts: HashMap<String, usize>,
    /// It is empty if one of them is not known.
    points: Vec<f64>,
    colors: Vec<Rgb>,
}

fn key(value: Value<&str>) -> String {
    value.plain().content(Calendar::default()).to_lowercase()
}

impl<'a> Population<'a> {
    /// `given` has the value of each point of a scale that has one.
    pub fn new(sheet: &Sheet, rule: &'a Object, given: &[Option<f64>], theme: &Theme) -> Self {
        let kind = rule.fields.get("type").unwrap_or_default();
        let values = || {
            (rule.ranges.iter())
                .flat_map(|&it| sheet.cells.within(it))
                .map(|it| it.value)
        };
        let mut numbers = Vec::from_iter(values().filter_map(|it| Some(it.number()?.to_f64())));
        numbers.sort_by(f64::total_cmp);
        let mut counts = HashMap::new();
        if matches!(kind, "duplicate values" | "unique values") {
            values().for_each(|value| *counts.entry(key(value)).or_default() += 1);
        }
        let kinds = (1..).map_while(|number| rule.fields.get(&format!("point {number}")));
        let points = kinds
            .zip(given)
            .map(|(kind, &given)| point(&numbers, kind, given));
        let colors = rule.fields.get("colors").unwrap_or_default().split(", ");
        Self {
            rule,
            kind,
            mean: numbers.iter().sum::<f64>() / numbers.len() as f64,
            points: points.collect::<Option<_>>().unwrap_or_default(),
            colors: colors
                .map_while(|it| theme.resolve(it.parse().ok()?))
                .collect(),
            numbers,
            counts,
        }
    }

    /// Whether the rule gives its format to a cell with this value.
    pub fn picks(&self, value: Value<&str>) -> bool {
        let has = |key| self.rule.fields.get(key).is_some();
        match (self.kind, value.number().map(|it| it.to_f64())) {
            ("duplicate values", _) => self.counts.get(&key(value)) > Some(&1),
            ("unique values", _) => self.counts.get(&key(value)) == Some(&1),
            ("above average", Some(number)) if !has("std dev") => match number == self.mean {
                true => has("equal average"),
                // The field is there only to say no.
                false => (number > self.mean) != has("above average"),
            },
            ("top10", Some(number)) => {
                let (all, rank) = (&self.numbers, self.rule.fields.get("rank"));
                let rank: usize = rank.and_then(|it| it.parse().ok()).unwrap_or(10);
                let count = if has("percent") {
                    (all.len() * rank.min(100) / 100).max(1)
                } else {
                    rank
                };
                match has("bottom") {
                    true => all.partition_point(|&it| it < number) < count,
                    false => all.len() - all.partition_point(|&it| it <= number) < count,
                }
            }
            _ => false,
        }
    }

    pub fn graphic(&self, number: f64) -> Option<Graphic> {
        let last = self.points.len().checked_sub(1).filter(|&it| it > 0)?;
        let passed = self.points[1..].iter().filter(|&&it| it <= number).count();
        let share = |from: usize| {
            let [low, high] = [self.points[from], self.points[from + 1]];
            if high > low {
                ((number - low) / (high - low)).clamp(0.0, 1.0)
            } else {
                1.0
            }
        };
        let field = |key| self.rule.fields.get(key);
        match self.kind {
            "color scale" => {
                let from = passed.min(last - 1);
                let (low, high) = (self.colors.get(from)?, self.colors.get(from + 1)?);
                let mixed = |part: usize| {
                    f64::from(low[part]) * (1.0 - share(from)) + f64::from(high[part]) * share(from)
                };
                Some(Graphic::Fill(
                    [0, 1, 2].map(|part| mixed(part).round() as u8),
                ))
            }
            "data bar" => Some(Graphic::Bar(
                (100.0 * share(0)) as u8,
                *self.colors.first()?,
            )),
            "icon set" if field("custom").is_none() => {
                let passed = if field("reverse").is_some() {
                    last - passed
                } else {
                    passed
                };
                let level = (2 * passed).cmp(&last) as isize + 1;
                let has_arrows = field("icon set")
                    .is_some_and(|it| it.contains("Arrows") || it.contains("Triangles"));
                let sign = if has_arrows {
                    ['▼', '►', '▲'][level as usize]
                } else {
                    '●'
                };
                Some(Graphic::Icon(sign, ICON_COLORS[level as usize]))
            }
            _ => None,
        }
    }
}

fn point(numbers: &[f64], kind: &str, given: Option<f64>) -> Option<f64> {
    let (&least, &most) = (numbers.first()?, numbers.last()?);
    let (kind, is_exclusive) = kind
        .strip_suffix(", exclusive")
        .map_or((kind, false), |it| (it, true));
    let point = match kind {
        "min" => least,
        "max" => most,
        "auto min" => least.min(0.0),
        "auto max" => most.max(0.0),
        "percent" => least + (most - least) * given? / 100.0,
        "percentile" => {
            let place = (given? / 100.0).clamp(0.0, 1.0) * (numbers.len() - 1) as f64;
            let [below, above] = [place.floor(), place.ceil()].map(|it| numbers[it as usize]);
            below + (above - below) * place.fract()
        }
        _ => given?,
    };
    Some(if is_exclusive { point.next_up() } else { point })
}
