package jmscheck;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.store.ProxyTopicMessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.util.SubscriptionKey;

/**
 * KahaDB, made fit for thousands of topics. ActiveMQ deletes a subscription from every topic's
 * store, with a journal record each. This skips the stores that never had it.
 */
final class ManyTopicsStore extends KahaDBPersistenceAdapter {
    @Override
    public TopicMessageStore createTopicMessageStore(ActiveMQTopic topic) throws IOException {
        TopicMessageStore store = super.createTopicMessageStore(topic);
        Set<SubscriptionKey> everHeld = ConcurrentHashMap.newKeySet();
        for (SubscriptionInfo info : store.getAllSubscriptions()) {
            everHeld.add(new SubscriptionKey(info));
        }
        return new ProxyTopicMessageStore(store) {
            @Override
            public void addSubscription(SubscriptionInfo info, boolean retroactive)
                    throws IOException {
                everHeld.add(new SubscriptionKey(info));
                super.addSubscription(info, retroactive);
            }

            @Override
            public void deleteSubscription(String clientId, String name) throws IOException {
                if (everHeld.contains(new SubscriptionKey(clientId, name))) {
                    super.deleteSubscription(clientId, name);
                }
            }
        };
    }
}
