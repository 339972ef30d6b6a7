package io.hedgerow.server.client;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only the decision is tested, so nothing is dialled. */
class EndpointsTest {
    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1:2379", " 192.0.2.1:2379", "192.0.2.1", "192.0.2.1:2379/", "[2001:db8::1]:2379"})
    void plaintextBeyondLoopbackMustBeAskedFor(String endpoint) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Endpoints.refuseUnaskedPlaintext(List.of("127.0.0.1:2379", endpoint)))
                .withMessageContainingAll("beyond loopback", "http://" + endpoint.strip());
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://192.0.2.1:2379", "https://192.0.2.1:2379", "localhost:2379", "[::1]:2379"})
    void aSchemeOrLoopbackIsEnough(String endpoint) {
        assertThatNoException().isThrownBy(() -> Endpoints.refuseUnaskedPlaintext(List.of(endpoint)));
    }
}
