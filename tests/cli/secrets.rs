//! Whatever the edits, no sensitive value is in any output, and the rest is still shown.

use std::collections::BTreeSet;
use std::io::Read;

use fastrand::Rng;
use rust_xlsxwriter::{FilterCondition, Note};

use crate::support::{Desk, fill};

const SEEDS: u64 = 12;
const BOOK: &str = "pay.xlsx";

/// A workbook with a list of salaries, and a summary that is calculated from it.
#[derive(Clone, Default)]
struct Payroll {
    /// Each person's number and salary.
    people: Vec<(u32, u32)>,
    rate: f64,
    /// So many rows are above the list's header.
    top: usize,
    has_extra_column: bool,
    is_renamed: bool,
    has_copy: bool,
    total_is_pasted: bool,
    /// A salary is repeated in a note, in a filter, in a text and in a cell of another sheet.
    is_quoted: bool,
}

/// It divides by 12, and its digits are unlike any other number's in the reports.
fn salary(rng: &mut Rng) -> u32 {
    (rng.u32(50_000..80_000) * 10 + 7) * 12
}

impl Payroll {
    fn new(rng: &mut Rng) -> Self {
        let people = (1..=6).map(|number| (number, salary(rng))).collect();
        Self {
            people,
            rate: 0.175,
            ..Self::default()
        }
    }

    fn edit(&mut self, rng: &mut Rng) {
        let (someone, newcomer) = (
            rng.usize(..self.people.len()),
            (rng.u32(10..99), salary(rng)),
        );
        match rng.u8(..11) {
            0 => self.people[someone].1 = salary(rng),
            1 => drop(self.people.remove(someone)),
            2 => self.people.push(newcomer),
            3 => self.people.insert(someone, newcomer),
            4 => self.people.sort_by_key(|person| person.1),
            5 => self.top += 2,
            6 => self.has_extra_column = true,
            7 => self.is_renamed = true,
            8 => self.has_copy = true,
            9 => self.total_is_pasted = true,
            _ => self.is_quoted = true,
        }
    }

    fn total(&self) -> u32 {
        self.people.iter().map(|person| person.1).sum()
    }

    fn secrets(&self) -> impl Iterator<Item = u32> {
        let own = self.people.iter().flat_map(|&(_, pay)| [pay, pay / 12]);
        own.chain([self.total()])
    }

    fn sheet(&self) -> &str {
        if self.is_renamed { "Staff" } else { "Pay" }
    }

    fn column(&self) -> char {
        if self.has_extra_column { 'D' } else { 'C' }
    }

    fn save(&self, desk: &Desk, name: &str) {
        let (sheet, column, total) = (self.sheet(), self.column(), self.total());
        let extra = |text| if self.has_extra_column { text } else { "" };
        let mut list = "\n".repeat(self.top)
            + &format!("Person | {}Team | Salary | Monthly\n", extra("Site | "));
        for (number, pay) in &self.people {
            list += &format!(
                "P-{number} | {}Sales | {pay} | ={column}{{r}}/12 -> {}\n",
                extra("North | "),
                pay / 12
            );
        }
        let (first, last) = (self.top + 2, self.top + 1 + self.people.len());
        let payroll = match self.total_is_pasted {
            true => total.to_string(),
            false => format!("=SUM({sheet}!{column}{first}:{column}{last}) -> {total}"),
        };
        let (quoted, rate) = (self.people[0].1, self.rate);
        let mut summary = format!(
            "Revenue | 90000000\nPayroll | {payroll}\nNet income | =B1-B2 -> {}\nVAT rate | {rate}\nVAT | =B1*B4 -> {}\n",
            90_000_000 - total,
            9e7 * rate
        );
        if self.is_quoted {
            summary += &format!("\nHighest | {quoted}\nAgreed at {quoted} a year");
        }
        desk.build(name, |workbook| {
            let pay = fill(workbook.add_worksheet().set_name(sheet).unwrap(), &list);
            if self.is_quoted {
                let (top, index) = (self.top as u32, column as u16 - 'A' as u16);
                pay.insert_note(top + 1, 0, &Note::new(format!("Earns {quoted}")))
                    .unwrap();
                pay.autofilter(top, 0, last as u32 - 1, index + 1).unwrap();
                pay.filter_column(
                    index,
                    &FilterCondition::new().add_list_filter(quoted as i32),
                )
                .unwrap();
            }
            fill(
                workbook.add_worksheet().set_name("Summary").unwrap(),
                &summary,
            );
            if self.has_copy {
                fill(workbook.add_worksheet().set_name("Pay (2)").unwrap(), &list);
            }
        });
    }
}

fn commit(desk: &Desk) {
    desk.git(&["add", BOOK, ".xldiff.yaml"]);
    desk.git(&["commit", "--quiet", "--message", "Change the payroll"]);
}

fn repo(first: &Payroll, entry: &str) -> Desk {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    desk.write(
        ".xldiff.yaml",
        format!("workbooks:\n  - path: '*'\n    {entry}\n"),
    );
    first.save(&desk, BOOK);
    commit(&desk);
    desk
}

fn text_of_workbook(desk: &Desk, name: &str) -> String {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(desk.path(name)).unwrap()).unwrap();
    let mut text = Vec::new();
    for index in 0..zip.len() {
        zip.by_index(index).unwrap().read_to_end(&mut text).unwrap();
    }
    std::fs::remove_file(desk.path(name)).unwrap();
    String::from_utf8_lossy(&text).into_owned()
}

/// Runs every command in every format, and gives each line with all that it printed or wrote.
fn outputs(desk: &Desk, now: &Payroll) -> Vec<(String, String)> {
    let cell = format!("{}!{}{}", now.sheet(), now.column(), now.top + 2);
    let both = "HEAD~1:pay.xlsx pay.xlsx";
    let commands = [
        (
            format!("compare {both} --all --include-evaluated"),
            "text json unified markdown html",
        ),
        (format!("compare {both} --no-align"), "json"),
        (
            format!("reconcile {both} Summary!B3 Summary!B5"),
            "text json html",
        ),
        (
            "merge HEAD~1:pay.xlsx pay.xlsx theirs.xlsx -o merged.xlsx".to_owned(),
            "text json",
        ),
        ("check pay.xlsx".to_owned(), "json sarif"),
        ("describe pay.xlsx".to_owned(), "markdown json"),
        ("grid pay.xlsx".to_owned(), "json"),
        (
            format!("grid pay.xlsx --set={cell}=0 --pin=Summary!B3 --pin={cell}"),
            "json",
        ),
        ("audit pay.xlsx".to_owned(), "json"),
        ("trace pay.xlsx Summary!B3".to_owned(), "text json mermaid"),
        ("calc pay.xlsx".to_owned(), "text json"),
        (format!("calc pay.xlsx --set={cell}=0"), "text json"),
        ("sensitivity pay.xlsx Summary!B5".to_owned(), "json"),
        (format!("blame pay.xlsx {cell}"), "text json"),
        (format!("blame pay.xlsx {}", now.sheet()), "json"),
        ("blame pay.xlsx Summary".to_owned(), "json"),
    ];
    let lines = commands.iter().flat_map(|(command, formats)| {
        formats
            .split(' ')
            .map(move |format| format!("{command} --format={format}"))
    });
    let others = [
        "review HEAD~1..HEAD".to_owned(),
        format!("compare {both} -o report.xlsx"),
        "check pay.xlsx -o report.xlsx".to_owned(),
    ];
    let mut all = Vec::new();
    for line in lines.chain(others) {
        let ran = desk.run(&Vec::from_iter(line.split(' ')));
        assert!(ran.status < 2, "{line}: {}", ran.err);
        let written = line
            .ends_with("report.xlsx")
            .then(|| text_of_workbook(desk, "report.xlsx"));
        all.push((line, ran.out + &ran.err + &written.unwrap_or_default()));
    }
    desk.run(&["git", "install"]);
    for line in ["diff HEAD~1 HEAD", "show HEAD"] {
        all.push((line.to_owned(), desk.git(&Vec::from_iter(line.split(' ')))));
    }
    all
}

/// Gives each whole number in a text, whether or not its thousands are parted.
fn numbers(text: &str) -> BTreeSet<u32> {
    let both = [text.to_owned(), text.replace(',', "")];
    let words = both
        .iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
    words.filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn whatever_the_edits_no_sensitive_value_is_in_any_output() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let first = Payroll::new(&mut rng);
        let named = ["Salary", "'Pay!C:C'", "'Pay!C2:C7'", "'Pay!A:D'"][seed as usize % 4];
        let public = rng.choice(["", "Net income"]).unwrap();
        let desk = repo(
            &first,
            &format!("sensitive: [{named}]\n    public: [{public}]"),
        );
        let (mut now, mut theirs) = (
            Payroll {
                rate: 0.215,
                ..first.clone()
            },
            first.clone(),
        );
        (0..rng.u8(1..5)).for_each(|_| now.edit(&mut rng));
        theirs
            .people
            .iter_mut()
            .step_by(2)
            .for_each(|person| person.1 = salary(&mut rng));
        now.save(&desk, BOOK);
        theirs.save(&desk, "theirs.xlsx");
        commit(&desk);

        let secrets = BTreeSet::from_iter(
            [&first, &now, &theirs]
                .into_iter()
                .flat_map(Payroll::secrets),
        );
        // Seen alone, a total that was pasted over is a typed number like any other.
        let is_alone = |line: &str| {
            !["compare", "reconcile", "review", "merge", "diff"]
                .iter()
                .any(|it| line.starts_with(it))
        };
        for (line, text) in outputs(&desk, &now) {
            let mut leaked = &numbers(&text) & &secrets;
            leaked.retain(|&it| !(it == now.total() && now.total_is_pasted && is_alone(&line)));
            assert!(
                leaked.is_empty(),
                "seed {seed}, {line}: {leaked:?}\n{text:.3000}"
            );
            let compares = line.starts_with("compare") || line.starts_with("review");
            assert!(
                !compares || text.contains("0.215"),
                "seed {seed}, {line}: {text:.3000}"
            );
        }
        let plain = desk.run(&["grid", BOOK, "--no-settings"]);
        assert!(
            numbers(&plain.out).contains(&now.people[0].1),
            "seed {seed}"
        );
    }
}

#[test]
fn a_public_output_is_shown_without_the_steps_that_would_give_a_salary_away() {
    let first = Payroll::new(&mut Rng::with_seed(1));
    let desk = repo(&first, "sensitive: [Salary]\n    public: [Net income]");
    let mut now = first.clone();
    now.people.remove(2);
    now.save(&desk, BOOK);
    let shown = desk.run(&["compare", "HEAD:pay.xlsx", BOOK]).out;
    let [before, after] = [&first, &now].map(|it| 90_000_000 - it.total());
    assert!(shown.contains(&format!("{before} → {after}")), "{shown}");
    assert!(!numbers(&shown).contains(&first.people[2].1), "{shown}");

    for line in [
        "sensitivity pay.xlsx Summary!B3",
        "calc pay.xlsx --set=Summary!B4==Pay!C2",
    ] {
        let ran = desk.run(&Vec::from_iter(line.split(' ')));
        assert!(
            ran.status == 2 && ran.err.contains("sensitive"),
            "{line}: {}",
            ran.err
        );
    }
}

#[test]
fn a_header_names_its_column_and_not_the_header_beside_it() {
    let desk = repo(&Payroll::new(&mut Rng::with_seed(1)), "sensitive: [Salary]");
    let grid = desk.run(&["grid", BOOK]).out;
    assert!(
        ["Monthly", "Salary", "P-3"]
            .iter()
            .all(|it| grid.contains(it)),
        "{grid}"
    );
}

#[test]
fn a_review_hides_what_its_own_change_marks_as_sensitive_but_cannot_make_it_public() {
    let first = Payroll::new(&mut Rng::with_seed(1));
    let desk = repo(&first, "checks: []");
    let mut now = first.clone();
    now.people[0].1 += 1200;
    now.save(&desk, BOOK);
    desk.write(
        ".xldiff.yaml",
        "workbooks: [{path: '*', sensitive: [Salary], public: [Payroll, Net income]}]",
    );
    for range in ["HEAD", "HEAD~1...HEAD"] {
        let ran = desk.run(&["review", range]);
        let secrets = BTreeSet::from_iter(now.secrets().chain([90_000_000 - now.total()]));
        assert!(
            ran.out.contains("C2") && numbers(&ran.out).is_disjoint(&secrets),
            "{}{}",
            ran.out,
            ran.err
        );
        if range == "HEAD" {
            commit(&desk);
        }
    }
}

#[test]
fn the_settings_may_end_in_yml_but_a_folder_cannot_have_both() {
    let first = Payroll::new(&mut Rng::with_seed(1));
    let desk = repo(&first, "sensitive: [Salary]");
    std::fs::copy(desk.path(".xldiff.yaml"), desk.path(".xldiff.yml")).unwrap();
    assert!(desk.run(&["grid", BOOK]).err.contains("keep one"));
    std::fs::remove_file(desk.path(".xldiff.yaml")).unwrap();
    let ran = desk.run(&["grid", BOOK]);
    assert!(ran.status == 0 && !numbers(&ran.out).contains(&first.people[0].1));
}

#[test]
fn a_result_that_is_cleared_with_its_row_stays_hidden() {
    let desk = Desk::new();
    let rows =
        "Name | Salary | Bonus\nAnn | 81230 | =B2/10 -> 8123\nBob | 57890 | =B3/10 -> 5789\n";
    for (name, last) in [("old.xlsx", "Cy | 66540 | =B4/10 -> 6654"), (BOOK, "")] {
        desk.build(name, |book| {
            fill(book.add_worksheet(), &format!("{rows}{last}"));
        });
    }
    desk.write(
        ".xldiff.yaml",
        "workbooks: [{path: '*', sensitive: [Salary]}]",
    );
    for format in ["--format=text", "--format=json"] {
        let ran = desk.run(&["compare", "old.xlsx", BOOK, format]);
        assert!(
            ran.status == 1 && ran.out.contains("Cy") && !ran.out.replace(',', "").contains("6654"),
            "{}{}",
            ran.out,
            ran.err
        );
    }
}
