//! What single formulas give. The expected values follow Excel's documentation.

use xldiff_snapshot::{Calendar, FillKind, LineState};
use xldiff_testkit::Book;

use crate::support::{recalculated, value};

fn book() -> Book {
    Book::new()
        .sheet("Q1", "5")
        .sheet(
            "S",
            "
            Item   | Qty | Price
            pen    | 1   | 10
            Ink    | 2   | 20
                   | 3   | '30
            paper  | 4   | 40",
        )
        .table("Stock", "A1:C5")
        .name("vat", "0.2")
        .name("factorial", "LAMBDA(n,IF(n<2,1,n*factorial(n-1)))")
}

/// Each line is a formula, ` -> `, and what it gives in `H3`.
fn holds(book: &Book, cases: &str) {
    for case in cases.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (formula, expected) = case.rsplit_once(" -> ").unwrap();
        let snapshot = book.clone().set("H3", formula).build();
        assert_eq!(
            value(&recalculated(&snapshot, "H3")[0]),
            expected,
            "{formula}"
        );
    }
}

#[test]
fn operators_convert_and_compare_as_in_excel() {
    holds(
        &book(),
        r#"
        =-2^2+C4+TRUE -> 35
        =0.3-0.2-0.1 -> 0
        =0.1+0.2=0.3 -> TRUE
        =(0.1+0.2)&"|"&A4&1E+21 -> 0.3|1E+21
        =AND(A3="INK",A4=0,A4="",1<"a","z"<FALSE) -> TRUE
        ="12%"+"2-Feb-2026" -> 46055.12
        =A2+1 -> #VALUE!
        =IFERROR(1/0,(-8)^(1/3)) -> -2
        "#,
    );
}

#[test]
fn an_ordinary_formula_takes_the_cell_in_its_row_and_an_array_formula_takes_all() {
    holds(
        &book(),
        "=B2:B5*10 -> 20\n=SUM(B2:B5*10) -> 20\n=SUMPRODUCT(B2:B5*10) -> 100",
    );
    holds(
        &book().array(FillKind::Array, "H3"),
        "=SUM(IF(B2:B5>2,B2:B5*10)) -> 70",
    );
}

#[test]
fn references_are_resolved() {
    holds(
        &book(),
        r#"
        =SUM(Stock[Qty])*vat+Stock[@Price] -> 22
        =SUM('Q1:S'!A1,B2:INDEX(B:B,4),B:B 3:3) -> 13
        =SUM(OFFSET(B1,1,0,2))+INDIRECT("Q1!A"&1)+INDIRECT("R[-1]C2",FALSE) -> 9
        =INDIRECT("Nowhere!A1") -> #REF!
        =ROWS(B:.B)&ROWS(_TRO_TRAILING(B:B)) -> 55
        =SUMPRODUCT(--(A:A="")) -> 1048572
        =typo -> #NAME?
        "#,
    );
}

#[test]
fn lookups_and_criteria_find_what_excel_finds() {
    holds(
        &book(),
        r#"
        =VLOOKUP("INK",A:C,3,FALSE)+VLOOKUP("p*r",A:C,2,0) -> 24
        =MATCH(2.5,B2:B5)&LOOKUP(9E+99,C:C) -> 240
        =XLOOKUP(2.5,B2:B5,A2:A5,"none",-1)&XLOOKUP(9,B2:B5,A2:A5,"none") -> Inknone
        =COUNTIF(A2:A5,"<>pen")&COUNTIF(C:C,30)&COUNTIF(A2:A5,"") -> 311
        =SUMIFS(C:C,B:B,">1",A:A,"<>ink")+SUMIF(A2:A5,"p*",B2) -> 45
        =SUMPRODUCT(COUNTIF(C2:C5,{10,20,30,40,50,30})) -> 5
        "#,
    );
}

#[test]
fn lambdas_see_the_names_around_them() {
    holds(
        &book(),
        "
        =LET(vat,2,twice,LAMBDA(x,x*vat),twice(factorial(4))) -> 48
        =SUM(MAP(B2:B5,LAMBDA(q,q^2)))+REDUCE(0,B2:B5,SUM) -> 40
        =SUM(BYROW(B2:C3,MAX)) -> 30
        =LAMBDA(a,[b],ISOMITTED(b))(1) -> TRUE
        ",
    );
}

#[test]
fn the_engine_s_gaps_are_closed() {
    holds(
        &book(),
        r##"
        =YEAR(A4)&"-"&MONTH(A4)&"-"&DAY(A4) -> 1900-1-0
        =EOMONTH(DATE(2024,14,0),1) -> 45716
        =ROUND(CONVERT(212,"F","C"),6) -> 100
        =ROUND(TREND({1,2,3},{10,20,30},40),6) -> 4
        =LEFT(0.1+0.2,"5")&LEFT("a""b",3) -> 0.3a"b
        =TEXT(-1234567.891,"#,##0.0,;(#,##0.0,)") -> (1,234.6)
        =TEXT(45000.999999,"ddd d mmm yy h:mm AM/PM") -> Thu 16 Mar 23 12:00 AM
        =TEXT(1.005,"0.00")&TEXT(-0.001,"|0.0%")&TEXT(12345,"|0.0E+00|") -> 1.01-|0.1%|1.2E+04|
        =TEXT(1.5,"[h]:mm|")&TEXT(2.75,"# ?/?")&TEXT(11,"[<10]0.0") -> 36:00|2 3/411
        "##,
    );
}

#[test]
fn dates_follow_the_workbook_s_calendar() {
    let book = book().with(|snapshot| snapshot.calendar = Calendar::From1904);
    holds(
        &book,
        "=YEAR(0)&TEXT(1,\" d mmm \")&WEEKDAY(0)&DATE(1904,1,3) -> 1904 2 Jan 62",
    );
}

#[test]
fn a_subtotal_leaves_out_other_subtotals_and_perhaps_hidden_rows() {
    let hidden = LineState {
        first: 1,
        last: 1,
        hidden: true,
        ..LineState::default()
    };
    let book = book()
        .set("B6", "=SUBTOTAL(9,B2:B5)")
        .with_sheet(|sheet| sheet.rows.push(hidden));
    holds(
        &book,
        "=SUBTOTAL(9,B2:B6)&SUBTOTAL(109,B2:B6) -> 109\n=AGGREGATE(14,6,1/(B2:B5-1),1) -> 1",
    );
}
