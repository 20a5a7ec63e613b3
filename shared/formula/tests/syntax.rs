//! The syntax tree: its precedence, its spelling, and its limits.

use xldiff_formula::{CellRef, Expr, Formula, SyntaxError, Unary};

/// The formula with each operation in angle brackets.
fn grouped(expr: &Expr<'_>) -> String {
    match expr {
        Expr::Operation { first, rest } => {
            let steps = rest
                .iter()
                .map(|step| format!("{}{}", step.operator.symbol(), grouped(&step.operand)));
            format!("‹{}{}›", grouped(first), steps.collect::<String>())
        }
        Expr::Unary(Unary::Minus, inner) => format!("‹-{}›", grouped(inner)),
        Expr::Unary(Unary::Percent, inner) => format!("‹{}%›", grouped(inner)),
        Expr::Unary(Unary::Single, inner) => format!("‹@{}›", grouped(inner)),
        other => other.to_string(),
    }
}

#[test]
fn operators_bind_as_in_excel() {
    for (text, expected) in [
        ("1+2*3-4", "‹1+‹2*3›-4›"),
        ("-2^2", "‹‹-2›^2›"),
        ("2^-3%*4", "‹‹2^‹‹-3›%››*4›"),
        ("1&2+3=4", "‹‹1&‹2+3››=4›"),
        ("-first:last c", "‹-‹‹first:last› c››"),
        ("@Start:Finish + 1", "‹‹@‹Start:Finish››+1›"),
    ] {
        assert_eq!(grouped(&Expr::parse(text).unwrap()), expected);
    }
}

#[test]
fn a_tree_spells_its_formula() {
    for text in [
        "IF(A1>=0.5,,\"say \"\"no\"\"\")&'Q1 plan'!$B$2#",
        "SUM((A1,C1:C9),A:A 1:1,Jan:Dec!B2,A1:INDEX(A:A,2),B:.B)",
        "LET(f,LAMBDA(x,[y],x),f(1)(2))+Budget.xlsx!Rate+MyMacro()",
        "Sales[[#Totals],[Qty]]*[@Price]+S!#REF!+#REF!A1",
        "{1,-2.5;\"a\",#N/A}=TRUE",
        "1E300*5%",
    ] {
        assert_eq!(Expr::parse(text).unwrap().to_string(), text);
        let formula = Formula::parse(text, CellRef::default());
        assert_eq!(formula.tree(), Expr::parse(text));
    }
}

#[test]
fn bad_syntax_is_an_error() {
    for text in [
        "", "1+", "SUM(1", "1 2", "{1,2;3}", "\"a\"\"", "S!", ")", "1.2.3",
    ] {
        assert!(Expr::parse(text).is_err(), "{text}");
    }
}

#[test]
fn a_long_sum_is_wide_and_deep_nesting_is_refused() {
    assert!(Expr::parse(&["A1"; 100_000].join("+")).is_ok());
    for deep in [
        "(".repeat(100_000),
        "-".repeat(100_000),
        "SUM(".repeat(100_000),
        format!("{}1{}", "(".repeat(200), "^1*1+1&1=1)".repeat(200)),
    ] {
        assert_eq!(Expr::parse(&deep), Err(SyntaxError::TooDeep));
    }
}

#[test]
fn whatever_parses_prints_as_the_same_tree() {
    let pieces = [
        "A1", "name", "2", "\"t\"", "+", "-", "*", "^", "%", "&", "=", ",", " ", "(", ")", "{",
        "}", "SUM(", "LET(", "LAMBDA(", "S!", "@", "[c]", "#N/A",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut parsed = 0;
    for _ in 0..50_000 {
        let length = random.usize(1..8);
        let text: String = (0..length)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        if let Ok(tree) = Expr::parse(&text) {
            parsed += 1;
            let printed = tree.to_string();
            assert_eq!(Expr::parse(&printed), Ok(tree), "{text}");
        }
    }
    assert!(parsed > 1000);
}
