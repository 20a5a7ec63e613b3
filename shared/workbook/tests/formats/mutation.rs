//! A few seconds of what the fuzz targets do for minutes.

use crate::support::fuzzing::TARGETS;

const ROUNDS: usize = 150;
const EDGES: [&[u8]; 6] = [
    b"\xFF\xFF\xFF\xFF",
    b"\xFF\xFF\xFF\x7F",
    b"\0",
    b"4294967295",
    b"-1",
    b"XFD1048576",
];

fn mutate(input: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let start = random.usize(1.min(input.len())..=input.len());
    let end = (start + random.usize(..5)).min(input.len());
    let new = match random.u8(..8) {
        0 => return input.truncate(start),
        1 => Vec::new(),
        2 => input[start..end].repeat(random.usize(2..40)),
        3 | 4 => EDGES[random.usize(..EDGES.len())].to_vec(),
        _ => (start..end).map(|_| random.u8(..)).collect(),
    };
    input.splice(start..end, new);
}

#[test]
fn no_mutated_input_panics_or_breaks_the_round_trip() {
    for target in &TARGETS {
        let (seeds, mut random) = ((target.seeds)(), fastrand::Rng::with_seed(1));
        for round in 0..ROUNDS {
            let mut input = seeds[round % seeds.len()].clone();
            for _ in 0..random.usize(1..4) {
                mutate(&mut input, &mut random);
            }
            let outcome = std::panic::catch_unwind(|| (target.run)(&input));
            assert!(outcome.is_ok(), "{}: {}", target.name, input.escape_ascii());
        }
    }
}
