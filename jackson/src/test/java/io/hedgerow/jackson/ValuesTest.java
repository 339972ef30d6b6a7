package io.hedgerow.jackson;

import static io.hedgerow.jackson.Trips.json;
import static io.hedgerow.jackson.Trips.read;
import static io.hedgerow.jackson.Trips.restored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.typed.StoredAs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    private record Numbers(long whole, double real, float small, BigDecimal decimal, BigInteger huge) {}

    private record Text(String text, char letter, Map<String, String> byText, byte[] bytes) {}

    private record Times(
            Instant instant,
            Duration duration,
            ZonedDateTime zoned,
            OffsetDateTime offset,
            LocalDate date,
            LocalTime time,
            ZoneId zone,
            Period period,
            Optional<Instant> some,
            Optional<String> none,
            OptionalLong count) {}

    private record Name(String value) {
        Name {
            if (value.isEmpty()) throw new IllegalArgumentException("empty name");
        }

        public boolean isShort() {
            return value.length() < 3;
        }
    }

    private static final class Account {
        private final String owner;
        private long balance;

        Account(String owner) {
            this.owner = owner;
        }

        public String getGreeting() {
            return "Hello " + owner;
        }

        public void setBalance(long ignored) {
            throw new AssertionError("a setter was called");
        }
    }

    private static final class Bank {
        final Map<String, Account> byOwner = new TreeMap<>();
        final Deque<Account> waiting = new ArrayDeque<>();
        Bank self = this;
        int limit = 7;
    }

    sealed interface Shape {
        record Circle(int radius) implements Shape {}

        @StoredAs("Dot")
        record Point() implements Shape {}

        record Both(Shape first, List<Shape> rest) implements Shape {}

        enum Special implements Shape {
            BLANK
        }
    }

    private record Box<T>(T content) {}

    private record Drawing(Shape shape, Optional<Shape> spare, Box<Set<Shape>> boxed) {}

    private record Renamed(@JsonAlias("old") String current, int added, Optional<String> note) {}

    @Test
    void runsOnTheJacksonThatTheBuildMeans() {
        String version = new ObjectMapper().version().toString();
        assertThat(version).startsWith(System.getProperty("expectedJackson", "2."));
    }

    @ParameterizedTest
    @ValueSource(doubles = {-0.0, 0.1, 2e23, Double.MIN_VALUE, Double.MAX_VALUE, Double.NaN, Double.NEGATIVE_INFINITY})
    void numbersAreExact(double real) throws IOException {
        for (String decimal : List.of("1.500", "1E+400", "0.00", "1." + "7".repeat(3000))) {
            Numbers numbers =
                    new Numbers(Long.MIN_VALUE, real, (float) real, new BigDecimal(decimal), BigInteger.TEN.pow(3000));
            assertThat(restored(numbers)).isEqualTo(numbers);
        }
    }

    @Test
    void textIsExactAndOfAnyLength() throws IOException {
        String odd = "\0 \"é\" \uD83D\uDE00 lone \uD800 \uDC00\n";
        Map<String, String> byText = new LinkedHashMap<>(Map.of(odd, odd));
        Text longKey = new Text("", 'a', new LinkedHashMap<>(Map.of("k".repeat(60_000), "")), new byte[0]);
        Text text = new Text(odd + "x".repeat(20_000_001), '\uD800', byText, new byte[] {-1, 0});

        Text copy = read(Text.class, json(text));

        assertThat(copy.text.equals(text.text)).isTrue();
        assertThat(copy.letter).isEqualTo(text.letter);
        assertThat(copy.byText).isEqualTo(byText);
        assertThat(restored(longKey).byText).isEqualTo(longKey.byText);
        assertThat(copy.bytes).isEqualTo(text.bytes);
    }

    @Test
    void timesKeepTheirZonesAndNanosecondsWhateverTheDefaults() throws IOException {
        ZonedDateTime repeatedHour = ZonedDateTime.parse("2024-10-27T02:30:00.000000001+01:00[Europe/Paris]");
        Times times = new Times(
                Instant.MAX,
                Duration.ofNanos(-1),
                repeatedHour,
                repeatedHour.toOffsetDateTime(),
                LocalDate.MIN,
                LocalTime.MAX,
                ZoneId.of("Asia/Tokyo"),
                Period.of(1, -2, 3),
                Optional.of(Instant.ofEpochSecond(-1, 5)),
                Optional.empty(),
                OptionalLong.of(3));
        String usual = json(times);
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        try {
            Locale.setDefault(Locale.forLanguageTag("th-TH-u-nu-thai"));
            TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            JacksonCodec.customised(builder -> {}).write(times, Times.class, out);
            assertThat(out.toString(StandardCharsets.UTF_8)).isEqualTo(usual);
            assertThat(restored(times)).isEqualTo(times);
        } finally {
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
        }
    }

    @Test
    void onlyFieldsAreStored() throws IOException {
        Account account = new Account("ann");
        account.balance = 5;

        assertThat(json(account)).isEqualTo("{\"@id\":1,\"balance\":5,\"owner\":\"ann\"}");
        assertThat(restored(account)).usingRecursiveComparison().isEqualTo(account);
        assertThat(json(restored(new Name("x")))).isEqualTo("{\"value\":\"x\"}");
    }

    @Test
    void anObjectInTwoPlacesIsStillOne() throws IOException {
        Bank bank = new Bank();
        bank.byOwner.put("ann", new Account("ann"));
        bank.waiting.add(bank.byOwner.get("ann"));

        Bank copy = restored(bank);

        assertThat(copy.waiting.peek()).isNotNull().isSameAs(copy.byOwner.get("ann"));
        assertThat(copy.self).isSameAs(copy);
    }

    @Test
    void sealedTypesNeedNoAnnotations() throws IOException {
        Shape both = new Shape.Both(new Shape.Circle(2), List.of(new Shape.Point(), Shape.Special.BLANK));
        Drawing drawing = new Drawing(both, Optional.of(new Shape.Point()), new Box<>(Set.of(both, new Shape.Point())));

        assertThat(restored(drawing)).isEqualTo(drawing);
        assertThat(json(drawing)).contains("\"spare\":{\"Dot\":{}}");
        assertThatIOException()
                .isThrownBy(() -> read(Shape.class, "{\"java.lang.Thread\":{}}"))
                .withMessageContaining("is not one of [Both, Circle, Dot, Special]");
    }

    @Test
    void fieldsMayBeAddedRemovedAndRenamed() throws IOException {
        assertThat(read(Renamed.class, "{\"old\":\"x\",\"later\":[{}]}"))
                .isEqualTo(new Renamed("x", 0, Optional.empty()));
        assertThat(read(Bank.class, "{\"@id\":1,\"later\":1}").limit).isEqualTo(7);
    }

    @Test
    void aClassMayBecomeMutableAndTheReverse() throws IOException {
        assertThat(read(Account.class, "{\"owner\":\"ann\"}").owner).isEqualTo("ann");
        assertThat(read(Name.class, "{\"@id\":1,\"value\":\"ann\"}")).isEqualTo(new Name("ann"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "[]", "{\"value\":\"\"}", "{}", "{\"value\":\"x\"} 1"})
    void badInputIsAnIoException(String json) {
        assertThatIOException().isThrownBy(() -> read(Name.class, json));
    }

    @Test
    void theStreamStaysOpenAndNothingMayBeNull() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream() {
            @Override
            public void close() {
                throw new AssertionError("closed");
            }
        };
        JacksonCodec.standard().write(null, Void.class, out);

        assertThat(read(Void.class, out.toString(StandardCharsets.UTF_8))).isNull();
    }
}
