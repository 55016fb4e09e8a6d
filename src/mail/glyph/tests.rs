use super::*;

#[test]
fn look_alikes_become_ascii_and_the_rest_stays() {
    assert_eq!(
        "＜‹〈⟨﹫＠∕о𝐮éᴛт›》日ж"
            .chars()
            .map(plain)
            .collect::<String>(),
        "<<<<@@/ouett>>日ж"
    );
}
