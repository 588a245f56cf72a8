/** What the audit trail keeps of a request. */
interface Recorded<Groups> {
  user?: string;
  operation?: string;
  resource?: string;
  cluster?: string;
  subscription?: string;
  address?: string;
  tokenGroups?: Groups;
  reason?: string;
}

/** The request that an event or a use records, apart from its time and its token. */
export function questionOf<Groups>(recorded: Recorded<Groups>) {
  const { user = '', operation, resource, cluster, subscription, address, tokenGroups } = recorded;
  return {
    user,
    operation,
    resource,
    targetCluster: cluster,
    subscription,
    address,
    tokenGroups,
    forClient: recorded.reason === 'proxy',
  };
}
