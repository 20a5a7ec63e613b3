//! What a description opens with.

use xldiff_describe::describe;
use xldiff_testkit::Book;

const MODEL: &str = "
    Acme valuation
            | FY25 | FY26 | FY27
    Revenue | 100  | =B3*(1+$B$5) | =C3*(1+$B$5)

    Growth  | =5%";

#[test]
fn a_description_opens_with_purpose_and_inputs_and_counts_leftover_names() {
    let model = Book::new().sheet("S", MODEL).name("old", "#REF!").build();
    let description = describe(&xldiff_graph::Graph::new(&model));
    assert_eq!(description.purpose, ["Acme valuation"]);
    let mut inputs = description.main_inputs.iter();
    assert!(inputs.any(|input| input.formula.as_deref() == Some("=5%")));
    assert_eq!(description.leftover_names, 1);
}
