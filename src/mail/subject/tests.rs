use super::is_forward;

#[test]
fn only_the_first_prefix_counts() {
    for subject in [
        "FW: a",
        "Fwd: Re: a",
        "WG: a",
        "TR : a",
        "İLT: a",
        "转发：a",
        "[EXTERNAL] [team] RV: a",
    ] {
        assert!(is_forward(subject), "{subject}");
    }
    for subject in ["RE: FW: a", "AW: WG: a", "Fw", "Firmware: a", "[FW: a", ""] {
        assert!(!is_forward(subject), "{subject}");
    }
}
