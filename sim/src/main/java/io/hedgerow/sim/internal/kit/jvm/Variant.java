package io.hedgerow.sim.internal.kit.jvm;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;

/** The ways in which another JVM is made to differ. The time zones are over a day apart, so their dates always differ. */
enum Variant {
    /** Every identity hash is 1, so a hash table keeps such keys in the order of their insertion. */
    MIRRORED(Salt.EVERY_ORDER, 2, "GMT+13:45", "tr", "TR", "ISO-8859-1"),
    // These two share a direction, since a change of that could undo the change of hashes in a Set.copyOf of enums.
    ENUMS_ASCENDING(Salt.DIRECTION, 3, "GMT-11:30", "ar", "EG", "UTF-8"),
    ENUMS_DESCENDING(Salt.DIRECTION, 3, "UTC", "en", "US", "US-ASCII");

    /** The bits of its {@link Salt#signature} that must be the opposite of this JVM's. */
    final int opposedBits;

    private final int hashing;
    private final String zone;
    private final String language;
    private final String country;
    private final String charset;

    Variant(int opposedBits, int hashing, String zone, String language, String country, String charset) {
        this.opposedBits = opposedBits;
        this.hashing = hashing;
        this.zone = zone;
        this.language = language;
        this.country = country;
        this.charset = charset;
    }

    List<String> hashOptions() {
        return List.of("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=" + hashing);
    }

    List<String> otherDefaults() {
        return defaults(zone, language, country, charset);
    }

    static List<String> thisJvmsDefaults() {
        Locale locale = Locale.getDefault();
        return defaults(
                TimeZone.getDefault().getID(),
                locale.getLanguage(),
                locale.getCountry(),
                Charset.defaultCharset().name());
    }

    private static List<String> defaults(String zone, String language, String country, String charset) {
        return List.of(
                "-Duser.timezone=" + zone,
                "-Duser.language=" + language,
                "-Duser.country=" + country,
                "-Dfile.encoding=" + charset);
    }
}
