package io.hedgerow.internal.group.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BookmarkTest {
    @Test
    void theTextThatUsersHaveSavedKeepsItsMeaning() {
        Bookmark bookmark = new Bookmark(0x7abc_0000_0000_0001L, 12, new EventCursor(345, 6));
        assertThat(bookmark.text()).isEqualTo("7abc000000000001-12-345-6");
        assertThat(Bookmark.parse("7abc000000000001-12-345-6")).isEqualTo(bookmark);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "345", "7a-12-345", "7a-12--345-6", "7a-12-345-99999999999"})
    void otherTextIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Bookmark.parse(text));
    }
}
