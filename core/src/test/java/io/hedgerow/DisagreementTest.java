package io.hedgerow;

import static io.hedgerow.MemberProcesses.NAMES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members in processes of their own, whose state machines do not do the same with a command. */
class DisagreementTest {
    @TempDir
    Path root;

    @Test
    void aClockInApplyStopsEveryMemberUntilOneStateIsChosen() throws IOException {
        try (MemberProcesses members = new MemberProcesses(root)) {
            for (String name : NAMES) members.start(name);
            assertThat(members.ask("a", "add 5")).isEqualTo("5");
            String seenAtB = members.ask("b", "clock");
            for (String name : NAMES) {
                assertThat(members.awaitAnswer(name, "status", "HALTED")).contains("at position 2", "no majority");
                assertThat(members.ask(name, "read")).startsWith("failed").contains("at position 2");
            }

            assertThat(members.ask("b", "adopt")).isEqualTo("done");
            for (String name : NAMES) {
                members.awaitAnswer(name, "status", "SERVING");
                assertThat(members.ask(name, "read")).isEqualTo(seenAtB);
            }
        }
    }

    @Test
    void aCommandThatThrowsOnOneMemberOnlyIsNotSkipped() throws IOException {
        try (MemberProcesses members = new MemberProcesses(root)) {
            members.start("a");
            members.start("b");
            members.start("c", "-Dallergic=true");
            assertThat(members.ask("c", "add 5")).isEqualTo("5");
            assertThat(members.ask("a", "risky")).isEqualTo("6");
            assertThat(members.awaitAnswer("c", "status", "HALTED")).contains("position 2");

            assertThat(members.ask("c", "skip 2")).startsWith("failed").contains("has applied it");
            assertThat(members.ask("b", "add 10")).isEqualTo("16");
            for (String name : NAMES) members.start(name);
            for (String name : NAMES) assertThat(members.ask(name, "read")).isEqualTo("16");
        }
    }
}
