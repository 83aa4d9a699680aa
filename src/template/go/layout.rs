//! Go's time layouts, which spell a format as the moment `Mon Jan 2 15:04:05 MST 2006`.

#[rustfmt::skip]
pub const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

#[rustfmt::skip]
pub const WEEKDAYS: [&str; 7] = [
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Year,
    ShortYear,
    Month,
    Day,
    DayOfYear,
    Hour,
    HourOfTwelve,
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Literal(char),
    /// A number, padded to a width with a character.
    Number(Unit, usize, char),
    MonthName {
        is_short: bool,
    },
    WeekdayName {
        is_short: bool,
    },
    /// The words for before and after noon.
    Meridiem([&'static str; 2]),
    ZoneName,
    /// An offset from UTC, as the layout spells it, such as `Z07:00`.
    Offset(&'static str),
    Fraction {
        separator: char,
        digits: usize,
        is_trimmed: bool,
    },
}

/// A spelling comes before any other that it starts with.
const SPELLINGS: [(&str, Piece); 23] = [
    ("January", Piece::MonthName { is_short: false }),
    ("Jan", Piece::MonthName { is_short: true }),
    ("Monday", Piece::WeekdayName { is_short: false }),
    ("Mon", Piece::WeekdayName { is_short: true }),
    ("MST", Piece::ZoneName),
    ("PM", Piece::Meridiem(["AM", "PM"])),
    ("pm", Piece::Meridiem(["am", "pm"])),
    ("2006", Piece::Number(Unit::Year, 4, '0')),
    ("002", Piece::Number(Unit::DayOfYear, 3, '0')),
    ("__2", Piece::Number(Unit::DayOfYear, 3, ' ')),
    ("_2", Piece::Number(Unit::Day, 2, ' ')),
    ("01", Piece::Number(Unit::Month, 2, '0')),
    ("02", Piece::Number(Unit::Day, 2, '0')),
    ("03", Piece::Number(Unit::HourOfTwelve, 2, '0')),
    ("04", Piece::Number(Unit::Minute, 2, '0')),
    ("05", Piece::Number(Unit::Second, 2, '0')),
    ("06", Piece::Number(Unit::ShortYear, 2, '0')),
    ("15", Piece::Number(Unit::Hour, 2, '0')),
    ("1", Piece::Number(Unit::Month, 1, '0')),
    ("2", Piece::Number(Unit::Day, 1, '0')),
    ("3", Piece::Number(Unit::HourOfTwelve, 1, '0')),
    ("4", Piece::Number(Unit::Minute, 1, '0')),
    ("5", Piece::Number(Unit::Second, 1, '0')),
];

#[rustfmt::skip]
const OFFSETS: [&str; 10] = [
    "-070000", "-07:00:00", "-0700", "-07:00", "-07",
    "Z070000", "Z07:00:00", "Z0700", "Z07:00", "Z07",
];

pub fn pieces(mut layout: &str) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        let first = layout.chars().next()?;
        let special = spelled(layout)
            .or_else(|| offset(layout))
            .or_else(|| fraction(layout));
        let (length, piece) = special.unwrap_or((first.len_utf8(), Piece::Literal(first)));
        layout = &layout[length..];
        Some(piece)
    })
}

fn spelled(layout: &str) -> Option<(usize, Piece)> {
    let (spelling, piece) = SPELLINGS.into_iter().find(|(s, _)| layout.starts_with(s))?;
    let continues_word = matches!(spelling, "Jan" | "Mon")
        && layout[spelling.len()..].starts_with(|c: char| c.is_ascii_lowercase());
    (!continues_word && !layout.starts_with("_2006")).then_some((spelling.len(), piece))
}

fn offset(layout: &str) -> Option<(usize, Piece)> {
    let spelling = OFFSETS.into_iter().find(|s| layout.starts_with(s))?;
    Some((spelling.len(), Piece::Offset(spelling)))
}

fn fraction(layout: &str) -> Option<(usize, Piece)> {
    let separator = layout.chars().next().filter(|c| matches!(c, '.' | ','))?;
    let digit = layout.chars().nth(1).filter(|c| matches!(c, '0' | '9'))?;
    let after = layout[1..].trim_start_matches(digit);
    let length = layout.len() - after.len();
    let piece = Piece::Fraction {
        separator,
        digits: length - 1,
        is_trimmed: digit == '9',
    };
    (!after.starts_with(|c: char| c.is_ascii_digit())).then_some((length, piece))
}
