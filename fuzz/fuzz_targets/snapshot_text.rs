#![no_main]

xldiff_fuzz::target!();
