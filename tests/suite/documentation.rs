//! Runs each `console` block of the README and the docs, and compares its output. `...` stands for any lines.

use std::path::Path;

use crate::harness::{ROOT, Scratch};

fn matches(expected: &[&str], output: &[&str]) -> bool {
    match expected {
        [] => output.is_empty(),
        ["...", rest @ ..] => (0..=output.len()).any(|skipped| matches(rest, &output[skipped..])),
        [line, rest @ ..] => {
            output.first().is_some_and(|first| first.trim_end() == *line) && matches(rest, &output[1..])
        }
    }
}

#[test]
fn the_examples_print_what_the_docs_say() {
    let pages = Path::new(ROOT).join("docs").read_dir().unwrap().map(|page| page.unwrap().path());
    let mut commands = 0;
    for page in pages
        .filter(|page| page.extension().is_some_and(|e| e == "md"))
        .chain([Path::new(ROOT).join("README.md")])
    {
        let (scratch, text) = (Scratch::new(), std::fs::read_to_string(&page).unwrap());
        let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let lines: Vec<&str> = example.trim_end().lines().collect();
            let ran = scratch
                .run(&format!("({}) 2>&1", lines[0].replace("cargo run --release --quiet --", "gapcert")));
            assert!(
                matches(&lines[1..], &ran.out.lines().collect::<Vec<_>>()),
                "{}: $ {}\n{}",
                page.display(),
                lines[0],
                ran.out
            );
            commands += 1;
        }
    }
    assert!(commands >= 25, "only {commands} examples were found");
}
