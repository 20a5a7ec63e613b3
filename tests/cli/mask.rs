//! `mask`, and the way back.

use crate::support::Desk;

#[test]
fn a_package_is_written_apart_from_its_map_and_a_reply_is_put_back() {
    let desk = Desk::new();
    desk.book(
        "falcon.xlsx",
        &[("Deal terms", "Initech | 48250.75 | =B1*2")],
    );
    assert_eq!(desk.run(&["mask", "falcon.xlsx", "-o", "out"]).status, 0);
    let files = desk.files("out");
    let names = Vec::from_iter(files.keys().map(String::as_str));
    insta::assert_snapshot!(names.join("\n"));
    let description = String::from_utf8_lossy(&files["package/description.md"]).into_owned();
    assert!(
        description.contains("`SheetX1!C1` TextX1: `=B1*2`"),
        "{description}"
    );

    desk.write("reply.md", "\u{feff}SheetX1!C1 doubles TextX1.\r\n");
    let reply = desk.run(&["mask", "--reverse", "out", "reply.md"]);
    assert_eq!(reply.out, "'Deal terms'!C1 doubles Initech.\r\n");
    assert_eq!(
        desk.run(&["mask", "--reverse", "out", "reply.md", "-o", "reply.md"])
            .status,
        2
    );
    assert_eq!(desk.run(&["mask", "falcon.xlsx", "-o", "out"]).status, 2);
}

#[test]
fn a_failed_self_check_leaves_a_notice_and_no_package() {
    let desk = Desk::new();
    // A real number in each block that synthetic ones are taken from makes a clash unavoidable.
    let rows = (0..25).map(|block| format!("{}\n", 1000 * 3u64.pow(block) + 1));
    desk.book("in.xlsx", &[("S", &String::from_iter(rows))]);
    let ran = desk.run(&["mask", "in.xlsx", "-o", "out"]);
    assert_eq!(ran.status, 4);
    assert_eq!(
        Vec::from_iter(desk.files("out").into_keys()),
        ["REFUSED.txt"]
    );
}
