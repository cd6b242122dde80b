#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| nodecast::fuzzing::go_template(text));
