package io.hedgerow.cli.plan;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.hedgerow.planner.Deployment;
import io.hedgerow.planner.Design;
import io.hedgerow.planner.Forecast;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.Plan.Loss;
import io.hedgerow.planner.Plan.Option;
import io.hedgerow.planner.Plan.Outcome;
import io.hedgerow.planner.Quorums;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;

/** A plan as JSON. */
final class PlanJson {
    private PlanJson() {}

    /**
     * The whole plan, as one object.
     *
     * @param files the reports that were written
     */
    static String of(PlanSummary summary, List<Path> files) {
        Plan plan = summary.plan();
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        plan.deployment().sites().forEach(json.putArray("sites")::add);
        plan.deployment().clients().forEach(json.putObject("clients")::put);
        summary.leftOut().forEach(json.putArray("left_out")::add);
        describe(plan.deployment(), json);
        json.putArray("not_modelled").add("rabia");
        json.put("rate_per_s", rounded(plan.load().ratePerS()))
                .put("command_bytes", plan.load().commandBytes())
                .put("conflict_rate", plan.load().conflictShare())
                .put("queue_model", plan.assumptions().queue().name())
                .put("shared_cores", plan.assumptions().sharedCores());
        plan.assumptions().costs().byName().forEach(json.putObject("costs")::put);
        ArrayNode options = json.putArray("options");
        Option recommended = plan.recommended();
        for (Option option : plan.options()) {
            Design design = option.forecast().design();
            ObjectNode entry = options.addObject().put("protocol", design.toString());
            describe(option.outcome(), entry)
                    .put("slot_wait_ms", rounded(option.slotWaitMs()))
                    .put("echo_saving_ms", rounded(option.forecast().echoSavingMs()))
                    .put("modelled_only", false)
                    .put(
                            "recommended",
                            option.equals(recommended)
                                    && option.outcome().latencyMs().isPresent());
            if (plan.deployment().home().isPresent()) latencyBySite(plan, option.forecast(), entry);
            ArrayNode losses = entry.putArray("site_losses");
            option.losses().forEach(loss -> describe(loss, losses.addObject()));
        }
        files.stream().map(Path::toString).forEach(json.putArray("files")::add);
        return json.toPrettyString();
    }

    private static void describe(Deployment deployment, ObjectNode json) {
        json.putNull("home");
        deployment
                .home()
                .ifPresent(home -> json.putObject("home")
                        .put("site", home.site())
                        .put("round_trip_ms", rounded(home.roundTripMs())));
        Quorums quorums = deployment.quorums();
        json.put("voters", quorums.voters())
                .put("commit_quorum", quorums.commit())
                .put("recovery_quorum", quorums.recovery())
                .put("failures_survived", quorums.failuresSurvived());
    }

    private static void latencyBySite(Plan plan, Forecast forecast, ObjectNode json) {
        ObjectNode bySite = json.putObject("latency_by_site_ms");
        for (String site : PlanLocality.sites(plan)) {
            putLatency(bySite, site, forecast.latencyFromMs(site, plan.load().ratePerS()));
        }
    }

    private static void putLatency(ObjectNode json, String field, OptionalDouble latencyMs) {
        latencyMs.ifPresentOrElse(
                millis -> json.put(field, rounded(millis)), () -> json.put(field, PlanSummary.SATURATED));
    }

    private static void describe(Loss loss, ObjectNode json) {
        json.put("site", loss.site()).put("available", loss.recovery().isPresent());
        loss.recovery()
                .ifPresent(recovery -> describe(recovery.outcome(), json).put("pause_ms", rounded(recovery.pauseMs())));
    }

    private static ObjectNode describe(Outcome outcome, ObjectNode json) {
        Forecast forecast = outcome.forecast();
        json.put("leader", forecast.leader().orElse(null)).put("network_ms", rounded(forecast.networkMs()));
        putLatency(json, "latency_ms", outcome.latencyMs());
        return json.put("capacity_per_s", rounded(forecast.capacityPerS())).put("bottleneck", forecast.bottleneck());
    }

    private static BigDecimal rounded(double value) {
        return BigDecimal.valueOf(value).setScale(3, RoundingMode.HALF_UP);
    }
}
