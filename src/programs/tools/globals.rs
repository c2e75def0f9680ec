//! The global options of the programs that are both tools with subcommands and wrappers.

/// A macro, so that a row can add to them with `concat!`.
macro_rules! global_options {
    (kubectl) => {
        "--as= --as-group= --as-uid= --cache-dir= --certificate-authority= --client-certificate= \
         --client-key= --cluster= --context= --disable-compression --insecure-skip-tls-verify \
         --kubeconfig= --log-flush-frequency= --match-server-version -n,--namespace= --password= \
         --profile= --profile-output= --request-timeout= -s,--server= --tls-server-name= --token= \
         --user= --username= -v,--v= --vmodule= --warnings-as-errors --as-user-extra= --kuberc= "
    };
    (gcloud) => {
        "--project= --account= --configuration= --billing-project= --format= --flatten= --flags-file= \
         --impersonate-service-account= --access-token-file= --verbosity= --trace-token= --log-http \
         --no-user-output-enabled -q,--quiet -h,--help@norun "
    };
    (docker) => {
        "--config= -c,--context,--connection= -D,--debug \
         -H,--host= -l,--log-level= --tls --tlscacert= --tlscert= --tlskey= --tlsverify -r,--remote \
         --url= --root= --runroot= --runtime= --storage-driver= -n,--namespace= --cgroup-manager= \
         --events-backend= --hooks-dir= --identity= --runtime-flag= --ssh= --storage-opt= --syslog --tmpdir="
    };
    (compose) => {
        "-f,--file= -p,--project-name= --profile= --env-file= \
         --project-directory= --ansi= --progress= --parallel= --compatibility --all-resources \
         --workdir= --no-ansi --verbose --dry-run@norun"
    };
}

pub(crate) use global_options;
