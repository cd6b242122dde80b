#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| nodecast::fuzzing::version_constraint(text));
