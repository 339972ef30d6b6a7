package io.hedgerow.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real mixtures of jars are tested in the compatibility module. */
class NettyJarsTest {
    @ParameterizedTest
    @CsvSource({
        "4.1.94.Final, true",
        "4.1.113.Final, true",
        "4.1.114.Final, false",
        "4.2.0.Final, false",
        "4.1.2, false"
    })
    void onlyNettysOwnEarlyReleasesAreTooOld(String release, boolean tooOld) {
        assertThat(NettyJars.isTooOld(release)).isEqualTo(tooOld);
    }
}
