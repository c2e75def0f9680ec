//! The many ways in which kubectl's operands name a kind of resource.

use std::sync::LazyLock;

use crate::names::is_among;
use crate::programs::Reading;
use crate::word::Word;

/// Each built-in kind: its plural, then its other names.
const KINDS: &str = "pods,pod,po namespaces,namespace,ns nodes,node,no services,service,svc \
    deployments,deployment,deploy replicasets,replicaset,rs statefulsets,statefulset,sts \
    daemonsets,daemonset,ds jobs,job cronjobs,cronjob,cj configmaps,configmap,cm secrets,secret \
    serviceaccounts,serviceaccount,sa persistentvolumes,persistentvolume,pv endpoints,ep \
    persistentvolumeclaims,persistentvolumeclaim,pvc storageclasses,storageclass,sc events,event,ev \
    ingresses,ingress,ing ingressclasses,ingressclass networkpolicies,networkpolicy,netpol roles,role \
    rolebindings,rolebinding clusterroles,clusterrole clusterrolebindings,clusterrolebinding \
    customresourcedefinitions,customresourcedefinition,crd,crds limitranges,limitrange,limits \
    resourcequotas,resourcequota,quota replicationcontrollers,replicationcontroller,rc leases,lease \
    horizontalpodautoscalers,horizontalpodautoscaler,hpa poddisruptionbudgets,poddisruptionbudget,pdb \
    priorityclasses,priorityclass,pc certificatesigningrequests,certificatesigningrequest,csr \
    endpointslices,endpointslice apiservices,apiservice runtimeclasses,runtimeclass \
    mutatingwebhookconfigurations,mutatingwebhookconfiguration volumeattachments,volumeattachment \
    validatingwebhookconfigurations,validatingwebhookconfiguration";

/// The operands of the subcommand, if they start with a kind.
pub(crate) fn resources<'r, 'a>(reading: &'r Reading<'a>) -> Option<&'r [&'a Word]> {
    const VERBS: &str = "delete get describe edit patch scale autoscale label annotate expose taint \
        wait rollout set";
    let verb = reading.subcommand.first()?;
    is_among(verb.marked(), VERBS).then_some(&reading.args.operands)
}

/// Puts the kind among the operands in the plural, so that all its names compare equal.
pub(super) fn use_main_name(reading: &mut Reading) {
    // The value of an option that is not listed may stand before the kind.
    let places = 1 + reading.args.unlisted.len();
    let mut operands = resources(reading).unwrap_or_default().iter().take(places).enumerate();
    if let Some((at, plural)) = operands.find_map(|(at, word)| Some((at, plural(word.known()?)?))) {
        reading.args.operands[at] = plural;
    }
}

/// `ns`, `Namespace` and `deploy.apps` are all names of a kind.
fn plural(name: &str) -> Option<&'static Word> {
    // A reading borrows its operands, so these have to outlive it.
    static PLURALS: LazyLock<Vec<Word>> = LazyLock::new(|| {
        KINDS.split(' ').filter_map(|names| names.split(',').next()).map(Word::from).collect()
    });
    let (name, group) = name.split_once('.').unwrap_or((name, ""));
    let is_built_in = group.ends_with(".k8s.io")
        || matches!(
            group.rsplit('.').next(),
            Some("" | "apps" | "batch" | "policy" | "autoscaling")
        );
    let has_name = |names: &str| names.split(',').any(|own| own.eq_ignore_ascii_case(name));
    let at = KINDS.split(' ').position(has_name).filter(|_| is_built_in)?;
    PLURALS.get(at)
}
