package io.hedgerow.spring;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Has Spring Boot print the reason why the node did not start, in place of a stack trace. */
final class NodeStartFailureAnalyzer extends AbstractFailureAnalyzer<NodeStartException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, NodeStartException cause) {
        return new FailureAnalysis(
                cause.getMessage(), "Correct that, or set hedgerow.enabled=false to run without a node.", cause);
    }
}
