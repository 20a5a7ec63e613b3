//! How a country writes numbers and dates.

/// The words of a language, and the letters by which its Excel writes a date's format.
#[derive(Debug, PartialEq, Eq)]
pub struct Language {
    /// Its tag, as in `[$-de-DE]`.
    pub(crate) tag: &'static str,
    /// The last two digits of its number, as in `[$-407]`.
    pub(crate) id: u8,
    /// What it writes for `y`, `d` and `h`. All of these languages write `m` and `s` as English does.
    pub(crate) letters: [char; 3],
    /// The names from January on, and then their short forms, with spaces between them.
    months: &'static str,
    /// The same from Saturday on, which is day 0 of the 1900 calendar.
    weekdays: &'static str,
}

#[rustfmt::skip]
pub(crate) const LANGUAGES: [Language; 7] = [
    Language {
        tag: "en", id: 0x09, letters: ['y', 'd', 'h'],
        months: "January February March April May June July August September October November December \
                 Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
        weekdays: "Saturday Sunday Monday Tuesday Wednesday Thursday Friday Sat Sun Mon Tue Wed Thu Fri",
    },
    Language {
        tag: "de", id: 0x07, letters: ['j', 't', 'h'],
        months: "Januar Februar März April Mai Juni Juli August September Oktober November Dezember \
                 Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        weekdays: "Samstag Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Sa So Mo Di Mi Do Fr",
    },
    Language {
        tag: "fr", id: 0x0c, letters: ['a', 'j', 'h'],
        months: "janvier février mars avril mai juin juillet août septembre octobre novembre décembre \
                 janv févr mars avr mai juin juil août sept oct nov déc",
        weekdays: "samedi dimanche lundi mardi mercredi jeudi vendredi sam dim lun mar mer jeu ven",
    },
    Language {
        tag: "es", id: 0x0a, letters: ['a', 'd', 'h'],
        months: "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre \
                 ene feb mar abr may jun jul ago sep oct nov dic",
        weekdays: "sábado domingo lunes martes miércoles jueves viernes sáb dom lun mar mié jue vie",
    },
    Language {
        tag: "pt", id: 0x16, letters: ['a', 'd', 'h'],
        months: "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro \
                 jan fev mar abr mai jun jul ago set out nov dez",
        weekdays: "sábado domingo segunda-feira terça-feira quarta-feira quinta-feira sexta-feira \
                   sáb dom seg ter qua qui sex",
    },
    Language {
        tag: "it", id: 0x10, letters: ['a', 'g', 'h'],
        months: "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre \
                 gen feb mar apr mag giu lug ago set ott nov dic",
        weekdays: "sabato domenica lunedì martedì mercoledì giovedì venerdì sab dom lun mar mer gio ven",
    },
    Language {
        tag: "nl", id: 0x13, letters: ['j', 'd', 'u'],
        months: "januari februari maart april mei juni juli augustus september oktober november december \
                 jan feb mrt apr mei jun jul aug sep okt nov dec",
        weekdays: "zaterdag zondag maandag dinsdag woensdag donderdag vrijdag za zo ma di wo do vr",
    },
];

impl Language {
    /// January is month 1.
    pub(crate) fn month(&self, month: i64, is_short: bool) -> &'static str {
        let index = month as usize - 1 + 12 * usize::from(is_short);
        self.months.split(' ').nth(index).unwrap_or_default()
    }

    pub(crate) fn weekday(&self, serial: i64, is_short: bool) -> &'static str {
        let index = serial as usize % 7 + 7 * usize::from(is_short);
        self.weekdays.split(' ').nth(index).unwrap_or_default()
    }

    /// The month whose name starts with a word of three letters or more, such as `Sept`.
    pub fn month_named(&self, word: &str) -> Option<i64> {
        let word = Some(word.to_lowercase()).filter(|it| it.len() >= 3)?;
        let mut names = self.months.split(' ');
        let index = names.position(|name| name.to_lowercase().starts_with(&word))?;
        Some(index as i64 % 12 + 1)
    }
}

/// The regional settings of a computer. A workbook does not record them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Locale {
    pub language: &'static Language,
    pub decimal: char,
    /// The mark between thousands.
    pub group: char,
    /// `01/02/2026` is in February.
    pub is_day_first: bool,
    /// A year of two digits is one of the hundred from this one on.
    pub earliest_short_year: i64,
}

impl Locale {
    pub const US: Self = Self {
        language: &LANGUAGES[0],
        decimal: '.',
        group: ',',
        is_day_first: false,
        earliest_short_year: 1930,
    };

    /// English words, with the opposite habits to those of the US.
    pub const CONTINENTAL: Self = Self {
        decimal: ',',
        group: '.',
        is_day_first: true,
        ..Self::US
    };

    /// Every locale that xldiff knows, the likeliest first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let habits = [('.', ','), (',', '.'), (',', '\u{a0}')];
        let each = LANGUAGES.iter().flat_map(move |language| {
            let mut habits = habits;
            habits.rotate_left(match language.tag {
                "en" => 0,
                "fr" => 2,
                _ => 1,
            });
            habits.map(|(decimal, group)| Self {
                language,
                decimal,
                group,
                ..Self::CONTINENTAL
            })
        });
        [Self::US].into_iter().chain(each)
    }
}
