package io.hedgerow.server.http;

import io.hedgerow.tls.Expiry;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import javax.net.ssl.SSLException;

/** Follows an {@link SslHandler}, and refuses a client whose certificate is out of date. {@link Expiry} says why. */
final class ExpiryCheck extends ChannelInboundHandlerAdapter {
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof SslHandshakeCompletionEvent handshake) || !handshake.isSuccess()) {
            context.fireUserEventTriggered(event);
            return;
        }
        try {
            Expiry.requireCurrent(
                    context.pipeline().get(SslHandler.class).engine().getSession());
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
