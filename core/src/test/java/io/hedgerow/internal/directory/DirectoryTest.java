package io.hedgerow.internal.directory;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member.Role;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Levels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DirectoryTest {
    private static final Roster ROSTER = new Roster(
            List.of(new Roster.Founder("a", 1, "a:1"), new Roster.Founder("b", 3, "b:1")), 0, Levels.FIRST, 0);
    private static final Membership FOUNDED = Membership.of(ROSTER);

    @Test
    void aNodeWithTwoSeatsHaltsTheDirectory() {
        Seat second = new Seat(9, "c", "c:1", Role.VOTER, 1, 0, "");
        assertViolates(new Membership(2, FOUNDED.seats(), List.of(second), Map.of()), "holds a seat twice");
        assertViolates(new Membership(2, FOUNDED.seats(), List.of(), Map.of(3L, "b")), "after retiring");
    }

    @Test
    void soDoOtherVotersUnderTheSameVersionAndNoVotersAtAll() {
        Membership withoutB = FOUNDED.remove(FOUNDED.require("b"));
        FOUNDED.checkSuccessor(withoutB);
        assertViolates(new Membership(1, withoutB.seats(), List.of(), Map.of()), "without a new version");
        assertViolates(new Membership(2, List.of(), List.of(), Map.of()), "no voter");
    }

    @Test
    void aStateThatWouldReuseAGroupsIdIsNotPassedOnInASnapshot() throws IOException {
        Definition group = new Definition(
                5, "g", GroupOptions.of("m"), Directory.definition(ROSTER).first(), List.of());
        ByteArrayOutputStream image = new ByteArrayOutputStream();
        Directory.seed(Levels.FIRST, FOUNDED, List.of(group), 5).writeTo(image);
        Directory directory = new Directory(ROSTER, Levels.NEWEST, new Unheard());
        directory.restore(new ByteArrayInputStream(image.toByteArray()));

        assertThatThrownBy(directory::snapshot)
                .isInstanceOf(InvariantViolation.class)
                .hasMessageContaining("given out again");
    }

    private static void assertViolates(Membership next, String what) {
        assertThatThrownBy(() -> FOUNDED.checkSuccessor(next))
                .isInstanceOf(InvariantViolation.class)
                .hasMessageContaining(what);
    }

    private static final class Unheard implements Directory.Listener {
        @Override
        public void membership(Membership membership) {}

        @Override
        public void level(int level) {}

        @Override
        public void defined(Definition group) {}

        @Override
        public void deleted(Definition group) {}

        @Override
        public void absences(Absences absences) {}

        @Override
        public void restored(Membership membership, List<Definition> groups, long nextId) {}
    }
}
