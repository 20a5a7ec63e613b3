//! What single formulas give. The expected values follow Excel's documentation.

use xldiff_snapshot::{Calendar, FillKind, Kind, LineState};
use xldiff_testkit::{Book, object};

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

#[test]
fn texts_are_read_as_numbers_and_compared_as_in_excel() {
    holds(
        &book()
            .set("E1", "'2024-01-30")
            .set("E2", "'2024-01-31")
            .set("E3", "'Émile"),
        r#"
        ="Sep 2025"+"24:00"+VALUE("(500)") -> 45402
        =ROUND("2026-03-01 18:00"*1,2)&TEXT("7:45"," hh:mm:ss") -> 46082.75 07:45:00
        =" 2024-01-10"+0 -> #VALUE!
        =SUMIF(E1:E2,E2,B2:B3)&COUNTIF(B2:B5,">=48:00") -> 23
        =AND(E3>"Ed",E3<"Fanny",E3<>"Emile")&INDEX(SORT({"z";"É";"a"}),2) -> TRUEÉ
        =INT(4.35*100)&TEXTJOIN("|",TRUE,A2:A5,"",4.35*100) -> 435pen|Ink|paper|435
        =SUMSQ("2",TRUE,C4)&SECOND(45351.7654) -> 511
        =AND(FALSE,NA()) -> #N/A
        =AVERAGEIF(2:2,"pen",B3:C3) -> 2
        "#,
    );
}

#[test]
fn an_empty_cell_is_day_0_to_the_date_functions() {
    holds(
        &book(),
        r#"
        =DATEDIF(A4,A4,"d")&YEARFRAC(A4,A4)&WORKDAY(A4,10)&WEEKDAY(A4)&ISOWEEKNUM(A4) -> 0013752
        =YEARFRAC(45453,44985)*360 -> 460
        =NETWORKDAYS.INTL(46083,46112,1,)&NETWORKDAYS.INTL(46083,46112,"0000011",A4) -> 2222
        "#,
    );
}

#[test]
fn statistics_keep_their_digits_at_any_length() {
    let book = book()
        .set("E1:E100", "=1E9+ROW()")
        .set("F1:F100", "=2*ROW()+1");
    holds(
        &book,
        "
        =SLOPE(F1:F100,E1:E100)&CORREL(F1:F100,E1:E100) -> 21
        =FORECAST(1E9+200,F1:F100,E1:E100) -> 401
        =STDEV(E1:E3)&INDEX(LINEST(F1:F100,E1:E100),1) -> 12
        =TREND(F1,E1,5) -> 3
        =ROUND(RATE(10,-100,700,50,1,0.2),6) -> 0.080643
        ",
    );
}

#[test]
fn an_array_may_hold_lambdas() {
    holds(
        &book(),
        "
        =INDEX(HSTACK(LAMBDA(x,x+1),LAMBDA(x,x*10)),1,2)(4) -> 40
        =SUM(MAP(MAP(B2:B5,LAMBDA(q,LAMBDA(q*2))),LAMBDA(thunk,thunk()))) -> 20
        =REDUCE(LAMBDA(x,x),B2:B5,LAMBDA(f,q,LAMBDA(x,f(x)+q)))(1) -> 11
        ",
    );
}

fn sales() -> Book {
    Book::new().sheet(
        "S",
        "Region | Year | Sales\nWest | 2025 | 1\nEast | 2025 | 2\nWest | 2026 | 4\nWest | 2026 | 8",
    )
}

#[test]
fn groups_are_sorted_and_totalled() {
    let joined = |formula: &str, text: &str| {
        holds(
            &sales().array(FillKind::Array, "H3"),
            &format!("=TEXTJOIN(\" \",FALSE,{formula}) -> {text}"),
        )
    };
    joined("GROUPBY(A1:A5,C1:C5,SUM)", "East 2 West 13 Total 15");
    joined(
        "GROUPBY(A1:A5,C1:C5,MAX,3,0,-2)",
        "Region Sales West 8 East 2",
    );
    joined(
        "GROUPBY(A2:A5,C2:C5,PERCENTOF,0,-1,,B2:B5=2026)",
        "Total 1 West 1",
    );
    joined(
        "GROUPBY(A2:B5,C2:C5,SUM,0,2)",
        "East 2025 2 East  2 West 2025 1 West 2026 12 West  13 Grand Total  15",
    );
    joined(
        "\"x\",GROUPBY(A2:A5,C2:C5,HSTACK(MIN,COUNT),0,0)",
        "x  MIN COUNT East 2 1 West 1 3",
    );
    joined(
        "\"x\",PIVOTBY(A2:A5,B2:B5,C2:C5,SUM)",
        "x  2025 2026 Total East 2  2 West 1 12 13 Total 3 12 15",
    );
}

#[test]
fn a_pivot_s_value_is_found_by_its_labels() {
    let pivot = |range, fields: &[_]| {
        object(
            Kind::Pivot,
            "P",
            range,
            &[&[("measure", "Sum of Sales: sum of Sales")], fields].concat(),
        )
    };
    let crossed = Book::new()
        .sheet("S", "Sum of Sales | Column Labels\nRow Labels | 2025 | 2026 | Grand Total\nEast | 2 | | 2\nWest | 1 | 12 | 13\nGrand Total | 3 | 12 | 15")
        .on_sheet(pivot("A1:D5", &[("row field", "Region"), ("column field", "Year")]));
    holds(
        &crossed,
        r#"
        =GETPIVOTDATA("Sales",A1)&GETPIVOTDATA("Sum of Sales",B3,"Year","2025") -> 153
        =GETPIVOTDATA("Sales",A1,"Region","west","Year",2026) -> 12
        =GETPIVOTDATA("Sales",A1,"Region","North") -> #REF!
        "#,
    );
    let nested = [("row field", "Region"), ("row field", "Year")];
    let compact = Book::new()
        .sheet("S", "Row Labels | Sum of Sales\nEast | 2\n2025 | 2\nWest | 13\n2025 | 1\n2026 | 12\nGrand Total | 15")
        .format("A3", |it| it.align.indent = 1)
        .format("A5:A6", |it| it.align.indent = 1)
        .on_sheet(pivot("A1:B7", &nested));
    let tabular = Book::new()
        .sheet("S", "Region | Year | Sum of Sales\nEast | 2025 | 2\nEast Total | | 2\nWest | 2025 | 1\n | 2026 | 12\nWest Total | | 13\nGrand Total | | 15")
        .on_sheet(pivot("A1:C7", &[nested[0], nested[1], ("layout of Region", "compact: no, outline: no")]));
    for book in [compact, tabular] {
        holds(
            &book,
            r#"=GETPIVOTDATA("Sales",A1,"Region","West")&GETPIVOTDATA("Sales",A1,"Region","West","Year",2026) -> 1312"#,
        );
    }
}

#[test]
fn results_are_rounded_where_the_workbook_keeps_only_what_it_displays() {
    let settings = object(
        Kind::Setting,
        "calculation",
        "",
        &[("precision as displayed", "yes")],
    );
    let book = book()
        .set("E1:E3", "=100/3")
        .format("E1:E3", |it| it.number = "0.00".to_owned());
    holds(&book.on_workbook(settings), "=SUM(E1:E3) -> 99.99");
}

#[test]
fn a_typed_number_counts_with_all_its_digits() {
    let mut snapshot = Book::new()
        .sheet("S", "1000000000000 | 1000000000000 | =A1-B1")
        .build();
    snapshot.sheets[0]
        .cells
        .keep_digits("A1".parse().unwrap(), 1e12 + 1.0 / 256.0);
    assert_eq!(value(&recalculated(&snapshot, "C1")[0]), "0.00390625");
}

#[test]
fn a_stock_is_its_name() {
    let stock = |cell, name| {
        object(
            Kind::RichValue,
            "",
            cell,
            &[("type", "data type"), ("text", name)],
        )
    };
    let book = book()
        .set("A2:A3", "#VALUE!")
        .on_sheet(stock("A2", "Acme"))
        .on_sheet(stock("A3", "Zenith"));
    holds(&book, "=SUMIF(A2:A5,A3,C2:C5) -> 20");
}
