package io.hedgerow.sim.broken;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.broken.Hunt.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Tests the simulator: with a safety rule taken out of the code, it must fail. */
class BrokenRulesTest {
    private static final int SEEDS = 500;

    @Test
    void everyRuleStillFitsTheCode() {
        List<Rule> rules = Catalogue.all();
        assertThat(rules).hasSizeGreaterThanOrEqualTo(40).extracting(Rule::name).doesNotHaveDuplicates();
        Breaker breaker = new Breaker();
        for (Rule rule : rules) assertThat(breaker.compile(rule)).containsKey(rule.className());
    }

    @Test
    void randomRunsNoticeAnAnswerBeforeItsSyncInEveryProtocol() {
        Hunt hunt = new Hunt(1, 10);
        List<String> names = List.of(
                "raft.ack-after-sync",
                "paxos.vote-after-sync",
                "mencius.vote-after-sync",
                "quepaxa.reply-after-sync",
                "rabia.message-after-sync");
        for (Rule rule : Catalogue.named(names)) {
            assertThat(hunt.breakRule(rule).failure()).as(rule.name()).startsWith("SYNCED_FIRST");
        }
    }

    @Test
    void randomRunsNoticeARaftLeaderThatCommitsAnEarlierTermByCounting() {
        Rule rule = Catalogue.named(List.of("raft.commit-own-term")).get(0);
        assertThat(new Hunt(1, SEEDS).breakRule(rule).failure()).startsWith("REAL_QUORUMS");
    }

    @Test
    void anEditThatBreaksNothingIsNotCaught() {
        Rule.Edit edit = new Rule.Edit("term > other.term", "other.term < term");
        Rule harmless = new Rule("harmless", "", "raft/EntryId", List.of(Protocol.RAFT), List.of(edit), "");
        assertThat(new Hunt(1, 3).breakRule(harmless).isCaught()).isFalse();
    }

    /** Prints a line for each rule. {@code -Drules=all} takes all, and {@code -Drules=raft.,log.} those that begin so. */
    @Test
    @EnabledIfSystemProperty(named = "rules", matches = ".+", disabledReason = "it takes several minutes")
    void randomRunsCatchNineInTenAndScriptsTheRest() throws InterruptedException, ExecutionException {
        String only = System.getProperty("rules");
        List<Rule> rules = only.equals("all") ? Catalogue.all() : Catalogue.named(List.of(only.split(",")));
        Hunt hunt = new Hunt(Long.getLong("rules.firstSeed", 1), Integer.getInteger("rules.seeds", SEEDS));
        ExecutorService threads = Executors.newFixedThreadPool(
                Integer.getInteger("rules.threads", Runtime.getRuntime().availableProcessors()));
        List<Finding> findings = new ArrayList<>();
        try {
            List<Future<Finding>> hunts = rules.stream()
                    .map(rule -> threads.submit(() -> hunt.breakRule(rule)))
                    .toList();
            for (Future<Finding> next : hunts) {
                findings.add(next.get());
                System.out.println(next.get());
            }
        } finally {
            threads.shutdownNow();
        }
        long bySeed = findings.stream().filter(Finding::bySeed).count();
        System.out.println("Random runs caught " + bySeed + " of " + rules.size() + " broken rules.");
        assertThat(findings.stream().filter(finding -> !finding.isCaught()))
                .as("caught by nothing")
                .isEmpty();
        if (only.equals("all")) assertThat(10 * bySeed).isGreaterThanOrEqualTo(9L * rules.size());
    }
}
