package io.hedgerow.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.planner.LatencyTable.Selection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LatencyTableTest {
    private static final String GAP = "S,A,B,C,D/A,,10,20,0/B,10,,30,5/C,20,30,,6/D,0,5,6,";

    @TempDir
    Path folder;

    private LatencyTable read(String lines) throws IOException {
        return LatencyTable.read(Files.writeString(folder.resolve("rtt.csv"), lines.replace('/', '\n')));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            S,A,B,C/A,,10,20/B,10,,30/C,20,30,/D,40,50,60          | D is left out: it has a row but no column.
            S,A,B,C,D/A,,10,20,0/B,10,,30,0/C,20,30,,0             | D is left out: it has a column but no row.
            S,A,B,C,D/A,,10,20,/B,10,,30,/C,20,30,,7/D,,n a,7,     | D is left out: it has no measured round trip to A, B.
            S,A,B,C/A,,10,20/B,,,30/C,,,/Mean,10,15,25             | Mean is left out: it has a row but no column.
            No.,S,A,B,C/1,A,,10,20/2,B,,,30                        | No. is left out: it has a column but no row.
            """)
    void keepsWhatIsMeasuredAndSaysWhatIsNot(String lines, String leftOut) throws IOException {
        LatencyTable table = read(lines.replace("n a", "NA"));
        assertThat(table.withoutGaps(table.listed()))
                .isEqualTo(new Selection(List.of("A", "B", "C"), List.of(leftOut)));
        assertThat(table.trips().select(List.of("A", "B", "C")).complete().csv())
                .contains("A,0.000,10.000,20.000", "C,20.000,30.000,0.000");
    }

    @Test
    void aSiteWithOnlyARowCanStillBeNamed() throws IOException {
        RoundTrips trips = read("S,A,B,C/A,,10,20/B,10,,30/C,20,30,/D,40,50,60").trips();
        assertThat(trips.select(List.of("B", "D")).millis(0, 1)).isEqualTo(50);
    }

    @Test
    void aZeroNeverWinsASearch() throws IOException {
        Network network = Network.of(read(GAP).trips(), 0);
        List<String> all = network.means().sites();
        assertThat(Deployment.best(network, all, 3, Map.of("B", 1.0)).sites()).containsExactly("B", "C", "D");
        assertThat(Deployment.best(network, all, 3, Map.of("A", 1.0)).sites()).containsExactly("A", "B", "C");
        assertThatThrownBy(() -> Deployment.best(network, all, 4, Map.of("B", 1.0)))
                .hasMessageContaining("no 4 of the candidates have measured round trips");
    }

    @Test
    void aPlanNeedsOnlyThePairsThatItUses() throws IOException {
        Network network = Network.of(read(GAP).trips(), 0);
        Deployment apart = Deployment.of(network, List.of("B", "C"), Map.of("A", 1.0, "D", 1.0));
        assertThat(Plan.of(apart, Workload.DEFAULT, Assumptions.DEFAULT)
                        .forecast(Design.RAFT, "B")
                        .networkMs())
                .isEqualTo((10 + 5) / 2.0 + 30);
        assertThatThrownBy(() -> Deployment.of(network, List.of("A", "B", "D")))
                .hasMessageContaining("between 'A' and 'D' is missing");
        assertThatThrownBy(() -> Deployment.of(network, List.of("A", "B", "C"), Map.of("D", 1.0)))
                .hasMessageContaining("between 'D' and 'A' is missing");
    }

    @Test
    void aGapAmongThreeSitesIsAnErrorAndNotAPlanForTwo() throws IOException {
        LatencyTable table = read("S,A,B,C/A,,10,0/B,10,,30/C,0,30,");
        assertThatThrownBy(() -> table.withoutGaps(table.listed())).hasMessageContaining("'A' and 'C' is missing");
        assertThatThrownBy(read("S,A,B,C/Z,1,10,20/B,10,1,30/C,20,30,1")::listed)
                .hasMessageContaining("'Z' has a row but no column");
    }
}
