package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Arrays;
import java.util.List;

/** One page of a server's metrics. */
record Scraped(String text) {
    static Scraped from(String url) throws Exception {
        String response = Solo.send(HttpRequest.newBuilder(URI.create(url + "/metrics")));
        assertThat(response).startsWith("200 ");
        return new Scraped(response.substring("200 ".length()));
    }

    /** The samples of a name whose lines have all of some texts. */
    List<String> samples(String name, String... parts) {
        return text.lines()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .filter(line -> Arrays.stream(parts).allMatch(line::contains))
                .toList();
    }

    /** Their sum. There must be one. */
    double sum(String name, String... parts) {
        List<String> samples = samples(name, parts);
        assertThat(samples).as("%s %s", name, List.of(parts)).isNotEmpty();
        return samples.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
