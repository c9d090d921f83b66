//! Dates and durations.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use regex::{Captures, Regex};

use super::signature::{Function, Returns, pure};
use super::{Args, Outcome};
use crate::value::Number;

pub const FUNCTIONS: &[Function] = &[
    pure("formatdate", 2..=2, Returns::Text, formatdate),
    pure("timeadd", 2..=2, Returns::Text, timeadd),
    pure("timecmp", 2..=2, Returns::Number, timecmp),
];

/// A time as written: on its own clock, with that clock's offset in minutes.
struct Moment {
    local: DateTime,
    offset: i32,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

impl Moment {
    /// The groups are the date's three, the time's three, the fraction, and the offset's sign,
    /// hours and minutes.
    fn from_groups(groups: &Captures) -> Option<Self> {
        let field = |index: usize| {
            groups
                .get(index)
                .map_or(Some(0), |digits| digits.as_str().parse::<i8>().ok())
        };
        let fraction = groups.get(7).map_or("", |digits| digits.as_str());
        let nanoseconds = format!("{fraction:0<9.9}").parse().ok()?;
        let date = Date::new(groups[1].parse().ok()?, field(2)?, field(3)?).ok()?;
        let time = Time::new(field(4)?, field(5)?, field(6)?, nanoseconds).ok()?;
        let local = date.to_datetime(time);
        let (hours, minutes) = (i32::from(field(9)?), i32::from(field(10)?));
        let sign = if groups.get(8).is_some_and(|sign| sign.as_str() == "-") {
            -1
        } else {
            1
        };
        (hours < 24 && minutes < 60).then_some(Self {
            local,
            offset: sign * (hours * 60 + minutes),
        })
    }

    fn argument(args: &Args, index: usize) -> Outcome<Self> {
        static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?-u)^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:Z|([+-])(\d\d):(\d\d))$",
            )
        });
        let text = args.str(index)?;
        RFC_3339
            .captures(&text)
            .and_then(|groups| Self::from_groups(&groups))
            .ok_or_else(|| args.error("the time is not in RFC 3339 form"))
    }

    fn offset(&self, separator: &str) -> String {
        let sign = if self.offset < 0 { '-' } else { '+' };
        let hours = self.offset.abs() / 60;
        let minutes = self.offset.abs() % 60;
        format!("{sign}{hours:02}{separator}{minutes:02}")
    }

    fn zone(&self, utc: &str, separator: &str) -> String {
        if self.offset == 0 {
            utc.to_owned()
        } else {
            self.offset(separator)
        }
    }

    fn rfc_3339(&self) -> String {
        format!(
            "{}{}",
            self.local.strftime("%Y-%m-%dT%H:%M:%S"),
            self.zone("Z", ":")
        )
    }

    fn field(&self, code: &str) -> Option<String> {
        let directive = match code {
            "ZZZZZ" => return Some(self.offset(":")),
            "ZZZZ" => return Some(self.offset("")),
            "ZZZ" => return Some(self.zone("UTC", "")),
            "Z" => return Some(self.zone("Z", ":")),
            "YY" => return Some(format!("{:02}", self.local.year() % 100)),
            "YYYY" => "%Y",
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            _ => return None,
        };
        Some(self.local.strftime(directive).to_string())
    }
}

/// A YAML timestamp in RFC 3339 form.
pub fn yaml_timestamp(text: &str) -> Option<String> {
    static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u)^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ](\d\d?):(\d\d?):(\d\d?)(?:\.(\d+))?(?:Z|([+-])(\d\d):(\d\d))?)?$",
        )
    });
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    // A time after `T` must have a zone, and a time after a space must not.
    let has_zone = text.ends_with('Z') || text.rfind(['+', '-']) > text.find(':');
    if text.contains(':') && has_zone == text.contains(' ') {
        return None;
    }
    let groups = TIMESTAMP.captures(text)?;
    Some(Moment::from_groups(&groups)?.rfc_3339())
}

fn formatdate(args: &Args) -> Outcome {
    let layout = args.str(0)?;
    let moment = Moment::argument(args, 1)?;
    let mut out = String::new();
    let mut rest = &*layout;
    let mut is_quoted = false;
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        if rest.starts_with("''") {
            out.push('\'');
            length = 2;
        } else if next == '\'' {
            is_quoted = !is_quoted;
        } else if is_quoted || !next.is_ascii_alphabetic() {
            out.push(next);
        } else {
            length = rest.len() - rest.trim_start_matches(next).len();
            out += &moment
                .field(&rest[..length])
                .ok_or_else(|| args.error("the format has an unknown code"))?;
        }
        rest = &rest[length..];
    }
    if is_quoted {
        Err(args.error("the format has an unclosed quote"))
    } else {
        Ok(args.string(&out))
    }
}

fn timeadd(args: &Args) -> Outcome {
    let moment = Moment::argument(args, 0)?;
    let duration =
        duration(&args.str(1)?).ok_or_else(|| args.error("the duration is not valid"))?;
    let local = moment
        .local
        .checked_add(duration)
        .map_err(|_| super::Stop::Unknown)?;
    Ok(args.string(&Moment { local, ..moment }.rfc_3339()))
}

fn timecmp(args: &Args) -> Outcome {
    let (a, b) = (Moment::argument(args, 0)?, Moment::argument(args, 1)?);
    let ahead =
        a.local.duration_since(b.local) - SignedDuration::from_mins((a.offset - b.offset).into());
    Ok(Number::from(i64::from(ahead.signum())).into())
}

/// A duration as Go writes it, such as `-1h30.5m`.
fn duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(SignedDuration::ZERO);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i64 = 0;
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit: i64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        amount.parse::<f64>().ok()?;
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        let fraction = (format!("0.{fraction}0").parse::<f64>().ok()? * unit as f64) as i64;
        let whole: i64 = format!("0{whole}").parse().ok()?;
        let nanoseconds = whole.checked_mul(unit)?.checked_add(fraction)?;
        total = total.checked_add(nanoseconds)?;
        rest = after;
        if rest.is_empty() {
            return Some(SignedDuration::from_nanos(if text.starts_with('-') {
                -total
            } else {
                total
            }));
        }
    }
}
