package io.hedgerow.cli.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.cli.process.RegisterHistory.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RegisterHistoryTest {
    @Test
    void catchesAStaleRead() {
        assertThat(violation(List.of(write("x", 0, 1), write("y", 2, 3), read("x", 4, 5))))
                .isPresent();
    }

    @Test
    void catchesALostWrite() {
        assertThat(violation(List.of(write("x", 0, 1), read("", 2, 3)))).isPresent();
    }

    @Test
    void catchesAValueThatComesAndGoes() {
        assertThat(violation(List.of(write("x", 0, RegisterHistory.NEVER), read("x", 2, 3), read("", 4, 5))))
                .isPresent();
    }

    @Test
    void allowsAnUnknownWriteToApplyLate() {
        assertThat(violation(List.of(write("x", 0, RegisterHistory.NEVER), write("y", 2, 3), read("x", 4, 5))))
                .isEmpty();
    }

    @Test
    void agreesWithTryingEveryOrder() {
        Random random = new Random(1);
        int linearizable = 0;
        for (int round = 0; round < 20_000; round++) {
            List<Call> calls = new ArrayList<>();
            for (int index = 0; index < 7; index++) {
                long start = random.nextInt(20);
                long end = start + random.nextInt(10);
                int seen = random.nextInt(4);
                calls.add(
                        index < 3
                                ? write("v" + index, start, seen == 0 ? RegisterHistory.NEVER : end)
                                : read(seen == 3 ? "" : "v" + seen, start, end));
            }
            boolean expected = someOrderWorks(calls, "");
            assertThat(violation(calls).isEmpty()).as("%s", calls).isEqualTo(expected);
            if (expected) linearizable++;
        }
        assertThat(linearizable).isBetween(1000, 19_000);
    }

    private static boolean someOrderWorks(List<Call> left, String value) {
        for (Call next : left) {
            if (left.stream().anyMatch(other -> other.end() < next.start())) continue;
            List<Call> rest = new ArrayList<>(left);
            rest.remove(next);
            if ((next.write() || next.value().equals(value)) && someOrderWorks(rest, next.value())) return true;
        }
        return left.isEmpty();
    }

    private static Optional<String> violation(List<Call> calls) {
        RegisterHistory history = new RegisterHistory();
        calls.forEach(history::add);
        return history.violation();
    }

    private static Call write(String value, long start, long end) {
        return new Call(true, value, start, end);
    }

    private static Call read(String value, long start, long end) {
        return new Call(false, value, start, end);
    }
}
