package io.hedgerow.server.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

/** Follows an {@link SslHandler}, and closes the connection unless the client's certificate passes a further check. */
final class ClientCheck extends ChannelInboundHandlerAdapter {
    interface Rule {
        void check(SSLSession session) throws SSLException;
    }

    private final Rule rule;

    ClientCheck(Rule rule) {
        this.rule = rule;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof SslHandshakeCompletionEvent handshake) || !handshake.isSuccess()) {
            context.fireUserEventTriggered(event);
            return;
        }
        try {
            rule.check(context.pipeline().get(SslHandler.class).engine().getSession());
        } catch (SSLException refused) {
            context.fireExceptionCaught(refused).close();
            return;
        }
        context.pipeline().remove(this);
        context.fireUserEventTriggered(event);
    }

    /** Nothing passes while this is in the pipeline. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ReferenceCountUtil.release(message);
    }
}
