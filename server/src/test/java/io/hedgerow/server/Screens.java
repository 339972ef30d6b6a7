package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

/** Checks of the status page's layout, on a phone's screen and on a desktop's. */
final class Screens {
    private static final String CUT_OFF = """
            [...document.querySelectorAll('button, input, h1, td, li, pre, #banner, #writes, .tiles div')]
                .filter(each => each.checkVisibility())
                .filter(each => {
                    const box = each.getBoundingClientRect();
                    const frame = (each.closest('td') ?? document.documentElement).getBoundingClientRect();
                    const overflows = each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight;
                    const mayOverflow = each.matches('input, #keys td:nth-child(-n + 2)');
                    return box.left < 0 || box.right > Math.min(frame.right + 1, innerWidth) || (overflows && !mayOverflow);
                })
                .map(each => each.outerHTML.slice(0, 200)).join('\\n')""";

    private static final String BUTTONS = """
            [...document.querySelectorAll('#members button, #writer, .pager button')]
                .filter(each => each.checkVisibility())
                .map(each => [each.id, each.getBoundingClientRect()])
                .map(([id, box]) => `${id} at ${Math.round(box.left)}, ${Math.round(box.top + scrollY)}`).join('\\n')""";

    private Screens() {}

    /** Checks that nothing is cut off at either size, and returns where the buttons are. It ends on the phone. */
    static String check(Browser browser, String state) throws Exception {
        return check(browser, state, 1200, 900) + "\n" + check(browser, state, 390, 844);
    }

    private static String check(Browser browser, String state, int width, int height) throws Exception {
        browser.resize(width, height);
        browser.photograph(state + "-" + width);
        assertThat(Integer.parseInt(browser.evaluate("document.documentElement.scrollWidth")))
                .as("the width of the page when %s", state)
                .isLessThanOrEqualTo(width);
        assertThat(browser.evaluate(CUT_OFF))
                .as("what is cut off at %d px when %s", width, state)
                .isEmpty();
        assertThat(Double.parseDouble(browser.evaluate("document.querySelector('h1').getBoundingClientRect().top")))
                .as("the headline's place, however far the page is scrolled")
                .isBetween(0.0, 20.0);
        return browser.evaluate(BUTTONS);
    }
}
