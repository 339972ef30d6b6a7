package io.hedgerow.server.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Gathers the metrics of one scrape. A family is a name with its help, and has a sample for each set of labels. */
final class Families {
    private final List<Supplier<MetricSnapshot>> families = new ArrayList<>();

    /** Labels alternate name and value. */
    interface Numbers {
        void add(long value, String... labels);
    }

    interface Histograms {
        void add(Durations durations, String... labels);
    }

    Numbers gauge(String name, String help) {
        GaugeSnapshot.Builder family = GaugeSnapshot.builder().name(name).help(help);
        families.add(family::build);
        return (value, labels) -> family.dataPoint(GaugeDataPointSnapshot.builder()
                .value((double) value)
                .labels(Labels.of(labels))
                .build());
    }

    /** The name must end in {@code _total}. */
    Numbers counter(String name, String help) {
        CounterSnapshot.Builder family = CounterSnapshot.builder()
                .name(name.substring(0, name.lastIndexOf("_total")))
                .help(help);
        families.add(family::build);
        return (value, labels) -> family.dataPoint(CounterDataPointSnapshot.builder()
                .value((double) value)
                .labels(Labels.of(labels))
                .build());
    }

    Histograms histogram(String name, String help) {
        HistogramSnapshot.Builder family =
                HistogramSnapshot.builder().name(name).help(help);
        families.add(family::build);
        return (durations, labels) -> family.dataPoint(HistogramDataPointSnapshot.builder()
                .classicHistogramBuckets(ClassicHistogramBuckets.of(Durations.bounds(), durations.counts()))
                .sum(durations.totalSeconds())
                .labels(Labels.of(labels))
                .build());
    }

    List<MetricSnapshot> build() {
        return families.stream().map(Supplier::get).toList();
    }
}
