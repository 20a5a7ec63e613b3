//! Finds what looks like a workbook's data in a rule, and describes it without repeating it.

use serde_json::Value;

/// `1250` may be a year or an account. `12500` is taken for an amount.
const FEWEST_DIGITS: usize = 5;
/// Digits in groups, as in `123-45-6789`.
const FEWEST_GROUPED_DIGITS: usize = 7;
const CURRENCY_SIGNS: &str = "$€£¥₹";
const CURRENCIES: [&str; 8] = ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD"];

/// Each as `place: what`. A key that is a leak itself is not spelled out.
pub(crate) fn in_value(value: &Value, place: &str) -> Vec<String> {
    let found = |text: &str| Vec::from_iter(in_text(text).map(|leak| format!("{place}: {leak}")));
    match value {
        Value::String(text) => found(text),
        Value::Number(number) => found(&number.to_string()),
        Value::Array(items) => {
            let of_item = |(index, item)| in_value(item, &format!("{place}[{index}]"));
            items.iter().enumerate().flat_map(of_item).collect()
        }
        Value::Object(entries) => {
            let of_entry = |(key, item): (&String, &Value)| match found(key) {
                leaks if !leaks.is_empty() => leaks,
                _ if key == "owner" && item.as_str().is_some_and(|it| number_in(it).is_none()) => {
                    Vec::new()
                }
                _ => in_value(item, format!("{place}.{key}").trim_start_matches('.')),
            };
            entries.iter().flat_map(of_entry).collect()
        }
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

pub(crate) fn in_text(text: &str) -> Option<String> {
    let is_address = |word: &str| {
        let parts = word.split_once('@');
        parts.is_some_and(|(name, host)| {
            name.ends_with(char::is_alphanumeric) && host.trim_end_matches('.').contains('.')
        })
    };
    number_in(text).or_else(|| {
        text.split_whitespace()
            .any(is_address)
            .then(|| "an email address".to_owned())
    })
}

fn number_in(text: &str) -> Option<String> {
    // Folding makes digits of full width plain, and all spaces alike.
    let text = xldiff_snapshot::folded(text).to_uppercase();
    let mut start = 0;
    while let Some(offset) = text[start..].find(|c: char| c.is_ascii_digit()) {
        start += offset;
        let end = start + run_length(&text[start..]);
        if let Some(what) = judge(&text[..start], &text[start..end], &text[end..]) {
            let digits = text[start..end].bytes().filter(u8::is_ascii_digit).count();
            return Some(format!("what may be {what} of {digits} digits"));
        }
        start = end;
    }
    None
}

/// Of digits, and single separators between them.
fn run_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |&index: &usize| {
        bytes[index].is_ascii_digit()
            || b".,' -/".contains(&bytes[index])
                && bytes.get(index + 1).is_some_and(u8::is_ascii_digit)
    };
    (0..bytes.len()).take_while(belongs).count()
}

fn judge(before: &str, run: &str, after: &str) -> Option<&'static str> {
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    let word = before
        .rsplit(|c: char| !c.is_ascii_alphabetic() && c != '$')
        .next()
        .unwrap_or_default();
    let lead = &before[..before.len() - word.len()];
    // `$B$2`, `Inputs!B20000` and `A2:F50000` are addresses.
    let is_row = (1..=3).contains(&word.replace('$', "").len())
        && (word.ends_with('$') && word.starts_with('$')
            || lead.ends_with(['!', ':'])
            || after.starts_with(':'));
    if is_row {
        return None;
    }
    let (left, right) = (before.trim_end(), after.trim_start());
    let is_sign = |c| CURRENCY_SIGNS.contains(c);
    let has_currency = left.ends_with(is_sign)
        || right.starts_with(is_sign)
        || CURRENCIES
            .iter()
            .any(|code| left.ends_with(code) || right.starts_with(code));
    let groups = Vec::from_iter(run.split(|c: char| !c.is_ascii_digit()));
    let is_year = |group: &&str| group.len() == 4 && ["19", "20"].contains(&&group[..2]);
    let is_date = groups.len() >= 2
        && groups.iter().any(is_year)
        && groups.iter().all(|it| it.len() <= 2 || is_year(it));
    // A unit such as 1,000,000, a rate or a tolerance tells nothing of anyone's business.
    let is_unit = run.starts_with('1')
        && run[1..]
            .bytes()
            .all(|byte| !byte.is_ascii_digit() || byte == b'0');
    let is_factor = groups.len() == 2 && groups[0].len() == 1 && run.contains('.')
        || ["365.25", "86400"].contains(&run);
    let is_grouped = run.contains([' ', '-', '/']);
    match () {
        _ if has_currency
            && !groups
                .iter()
                .all(|it| it.bytes().all(|digit| digit == b'0') || is_year(it)) =>
        {
            Some("an amount")
        }
        _ if is_date && !(groups.len() == 2 && run.contains(['.', ',']))
            || is_unit
            || is_factor =>
        {
            None
        }
        _ if is_grouped && digits >= FEWEST_GROUPED_DIGITS => Some("an identifier"),
        _ if groups.iter().any(|it| it.len() >= FEWEST_DIGITS)
            || !is_grouped && digits >= FEWEST_DIGITS =>
        {
            Some(if word.is_empty() {
                "an amount or an identifier"
            } else {
                "an identifier"
            })
        }
        _ => (groups.len() > 1 && groups[1].len() == 3 && run.contains(',')).then_some("an amount"),
    }
}

#[cfg(test)]
mod tests {
    use super::in_text;

    #[test]
    fn amounts_and_identifiers_are_found_and_not_repeated() {
        for text in [
            "Rent is 48250",
            "it came to 1,250.75",
            "1,250",
            "2019.75",
            "12 500 000",
            "$45",
            "EUR 90",
            "45 €",
            "123-45-6789",
            "DE89 3704 0044 0532 0130 00",
            "EMP-004512",
            "AB123456",
            "１２３４５６",
            "ask payroll@example.com",
        ] {
            let leak = in_text(text).unwrap_or_else(|| panic!("{text} passed"));
            assert!(
                leak.chars().filter(char::is_ascii_digit).count() <= 2,
                "{leak}"
            );
        }
    }

    #[test]
    fn dates_addresses_units_and_rates_pass() {
        for text in [
            "from 2025-01-31",
            "31/12/2025",
            "FY2025",
            "2024-2025",
            "A2:F50000",
            "Inputs!$B$20000",
            "0.005",
            "1.19",
            "Days / 365.25",
            "Amount / 1000000",
            "ROUND([@Qty] * 1.0825, 2)",
            "account 4010",
            "Sales in EUR 000",
            "5 + 10",
        ] {
            assert_eq!(in_text(text), None, "{text}");
        }
    }
}
