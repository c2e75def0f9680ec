//! The programs with subcommands: how to find the subcommand past their global options.

use super::tool::Operands;
use super::{global_options, kubectl};
use crate::names::is_among;
use crate::options::{Given, Parsed, Spec};
use crate::programs::{ParsedArguments, tasks};
use crate::word::Word;

/// A subcommand is written with its words joined by dots: `system.prune`.
#[derive(Clone, Copy, Debug)]
struct Row {
    global: Spec<'static>,
    /// The global options may also follow the subcommand.
    persist: bool,
    /// The subcommands that have subcommands of their own. `*` is each of the first level.
    groups: &'static str,
    /// Entries `other,names=main.name`. Without a main name, the word is skipped.
    aliases: &'static str,
}

const fn before(global: Spec<'static>) -> Row {
    Row { global, persist: false, groups: "", aliases: "" }
}

const fn anywhere(global: Spec<'static>) -> Row {
    Row { persist: true, ..before(global) }
}

impl Row {
    const fn groups(self, groups: &'static str) -> Row {
        Row { groups, ..self }
    }

    const fn aliases(self, aliases: &'static str) -> Row {
        Row { aliases, ..self }
    }

    fn is_group(&self, path: &str) -> bool {
        path.is_empty() || self.groups == "*" && !path.contains('.') || is_among(path, self.groups)
    }

    fn main_name(&self, path: &str) -> Option<&'static str> {
        let aliases = Some(self.aliases).filter(|aliases| aliases.contains(path))?;
        let mut entries =
            aliases.split_ascii_whitespace().filter_map(|entry| entry.split_once('='));
        entries.find(|(names, _)| names.split(',').any(|name| name == path)).map(|(_, main)| main)
    }
}

#[rustfmt::skip]
fn row(name: &str) -> Option<Row> {
    Some(match name {
        "kubectl" | "oc" => anywhere(Spec::pflag(global_options!(kubectl)))
            .groups("config rollout create set auth certificate top")
            .aliases("config.use=config.use-context create.ns=create.namespace create.cm=create.configmap \
                create.deploy=create.deployment create.svc=create.service create.sa=create.serviceaccount"),
        "helm" => anywhere(Spec::pflag("-n,--namespace= --kube-context= --kubeconfig= --kube-apiserver= \
            --kube-token= --kube-as-user= --kube-as-group= --kube-ca-file= --kube-insecure-skip-tls-verify \
            --registry-config= --repository-cache= --repository-config= --burst-limit= --qps= --debug \
            --kube-tls-server-name= --content-cache= --colour,--color="))
            .groups("repo plugin dependency registry get show search")
            .aliases("delete,del,un=uninstall ls=list hist=history fetch=pull dep,dependencies=dependency \
                inspect=show repo.rm=repo.remove repo.up=repo.update repo.ls=repo.list plugin.add=plugin.install \
                plugin.rm,plugin.remove=plugin.uninstall plugin.up=plugin.update dependency.up=dependency.update"),
        "terraform" | "tofu" => before(Spec::single_dash("-chdir=")).groups("state workspace providers")
            .aliases("env=workspace"),
        "pulumi" => anywhere(Spec::pflag("-C,--cwd= -s,--stack= --color= -v,--verbose= --non-interactive"))
            .groups("stack state config").aliases("update=up down,dn=destroy"),
        "docker" | "podman" | "nerdctl" => before(Spec::pflag(global_options!(docker)))
            .groups("builder buildx checkpoint compose config container context image manifest network node plugin pod \
                secret service stack swarm system volume machine")
            .aliases("rm,container.remove=container.rm rmi,image.remove=image.rm volume.remove=volume.rm \
                network.remove=network.rm stack.remove,stack.down=stack.rm service.remove=service.rm \
                ps,container.ps,container.list=container.ls images,image.list=image.ls container.run=run \
                container.exec=exec container.kill=kill container.stop=stop container.start=start \
                container.restart=restart container.create=create container.cp=cp container.logs=logs \
                container.commit=commit image.push=push image.pull=pull image.tag=tag \
                container.attach=attach container.export=export container.pause=pause container.rename=rename \
                container.unpause=unpause container.update=update image.import=import image.load=load \
                image.save=save stack.up=stack.deploy config.remove=config.rm context.remove=context.rm \
                node.remove=node.rm plugin.remove=plugin.rm secret.remove=secret.rm \
                checkpoint.remove=checkpoint.rm \
                image.build,builder.build,buildx.build,buildx.b=build"),
        "docker-compose" | "podman-compose" => before(Spec::pflag(global_options!(compose))),
        "npm" | "pnpm" | "yarn" | "bun" => anywhere(tasks::options(name)?)
            .groups("npm pm pkg config cache store dist-tag owner access token global")
            .aliases("c=config dist-tags=dist-tag npm.publish=publish"),
        "mise" => anywhere(tasks::options(name)?).aliases("r=run x=exec i=install u=use"),
        "cargo" => anywhere(Spec::pflag("-v,--verbose -q,--quiet --color= -C= --locked --offline --frozen \
            --config= -Z= -h,--help")).aliases("b=build c=check d=doc r=run t=test rm=remove"),
        "dotenv" => before(Spec::pflag("-e= -f,--file= -v= -c= -p= -o,--override --no-expand --debug")),
        "go" => before(Spec::single_dash("-C=")).groups("mod work tool"),
        "pip" => anywhere(Spec::gnu("-v,--verbose -q,--quiet --isolated --require-virtualenv --python= --log= \
            --no-input --proxy= --retries= --timeout= --exists-action= --trusted-host= --cert= --client-cert= \
            --cache-dir= --no-cache-dir --disable-pip-version-check --no-color --debug \
            --keyring-provider= --resume-retries= --use-feature= --use-deprecated= -h,--help"))
            .groups("cache config"),
        "uv" => anywhere(Spec::pflag("-q,--quiet -v,--verbose --color= --offline -n,--no-cache --cache-dir= \
            --directory= --project= --config-file= --no-config --native-tls --no-progress -h,--help"))
            .groups("pip tool python cache self"),
        "poetry" => anywhere(Spec::new("-q,--quiet -v,--verbose -n,--no-interaction --ansi --no-ansi \
            --no-plugins --no-cache -C,--directory= -P,--project=")).groups("env cache self source"),
        "aws" => anywhere(Spec::gnu("--profile= --region= --output= --query= --endpoint-url= --color= \
            --ca-bundle= --cli-read-timeout= --cli-connect-timeout= --cli-binary-format= --debug \
            --no-verify-ssl --no-paginate --no-sign-request --no-cli-pager --cli-auto-prompt \
            --no-cli-auto-prompt")).groups("*"),
        "gcloud" => anywhere(Spec::new(global_options!(gcloud))).groups("*").aliases("alpha,beta,preview="),
        "gsutil" => before(Spec::new("-m -q -D -d -h= -o= -u= -i=")).aliases("del,delete,remove=rm"),
        "az" => anywhere(Spec::new("--subscription= -o,--output= --query= --debug --verbose --only-show-errors \
            -g,--resource-group= -n,--name= -y,--yes -h,--help")).groups("*"),
        "systemctl" => anywhere(Spec::gnu("--user --system --global -q,--quiet -f,--force --now --no-block \
            --no-pager --no-ask-password --no-reload --no-legend --no-wall --runtime --failed --wait -a,--all \
            -l,--full -H,--host= -M,--machine= -t,--type= -p,--property= -s,--signal= -n,--lines= -o,--output= \
            --state= --root= --job-mode= -P= --kill-whom= --check-inhibitors= --image= -h,--help"))
            .aliases("condrestart=try-restart"),
        "launchctl" | "golangci-lint" | "ruff" | "twine" | "goreleaser" => anywhere(Spec::pflag("-v,--verbose \
            -q,--quiet --color= --config=")),
        "brew" => anywhere(Spec::gnu("-d,--debug -q,--quiet -v,--verbose -f,--force -h,--help"))
            .groups("services").aliases("rm,remove,uninstal=uninstall instal=install ls=list up=update ln=link"),
        "apt" | "apt-get" | "apt-cache" => anywhere(Spec::new("-y,--assume-yes,--yes -q,--quiet -f,--fix-broken \
            -s,--simulate,--dry-run -d,--download-only -m --purge --no-install-recommends -o,--option= \
            -c,--config-file= -t,--target-release= -a,--host-architecture= -h,--help"))
            .aliases("dist-upgrade=full-upgrade auto-remove=autoremove"),
        "dnf" | "yum" => anywhere(Spec::new("-y,--assumeyes -q,--quiet -v,--verbose -c,--config= --setopt= \
            --enablerepo= --disablerepo= --installroot= --releasever= -x,--exclude= --repo= --enable-repo= \
            --disable-repo="))
            .aliases("erase,rm=remove in=install update,up=upgrade"),
        "apk" => anywhere(Spec::gnu("-q,--quiet -v,--verbose -U,--update-cache --no-cache -p,--root= \
            -X,--repository=")),
        _ => return None,
    })
}

/// The options that people guard of single subcommands, where they have several names or a value.
#[rustfmt::skip]
fn own_options(name: &str, path: &str) -> Option<Spec<'static>> {
    let is_docker = matches!(name, "docker" | "podman" | "nerdctl");
    Some(Spec::pflag(match (name, path) {
        ("kubectl" | "oc", "delete" | "apply" | "replace" | "get" | "drain") => "-f,--filename=@read -k,--kustomize= \
            -l,--selector= -o,--output= -A,--all-namespaces -R,--recursive --all --force --now --prune \
            --grace-period= --timeout= --field-selector= --dry-run=? --cascade=? --wait --ignore-not-found \
            -h,--help",
        ("kubectl" | "oc", "create" | "diff" | "create.secret" | "create.configmap") => "-f,--filename=@read \
            --from-file=@keyed --from-env-file=@read --from-literal= --cert=@read --key=@read -o,--output=",
        ("kubectl" | "oc", "cp") => "-c,--container= --retries=",
        ("aws", "s3.cp" | "s3.sync") => "--recursive@recursive --dryrun@dry --exclude=@skip --include=@keep --acl= \
            --storage-class= --content-type= --cache-control= --sse-kms-key-id= --metadata=",
        ("gsutil", "cp") | ("gcloud", "storage.cp") => "-r,-R,--recursive@recursive",
        ("ruff", "format" | "check") => "--check@check --diff@check --fix@edit --fix-only@edit --select= --ignore= \
            --extend-select= --exclude= --extend-exclude= --line-length= --target-version= --output-format= \
            -o,--output-file=@write --cache-dir= --stdin-filename= --range= --extension= -h,--help",
        (_, "compose") if is_docker => global_options!(compose),
        (_, "compose.down") | ("docker-compose" | "podman-compose", "down") => "-v,--volumes --rmi= \
            -t,--timeout= --remove-orphans",
        (_, "container.rm") => "-f,--force -l,--link -v,--volumes",
        (_, "run" | "create") if is_docker => "-v,--volume= -e,--env= -p,--publish= -u,--user= -w,--workdir= \
            --net,--network= --name= --mount= --pid= --cap-add= -d,--detach -i,--interactive -t,--tty --rm \
            --privileged",
        _ if is_docker && (path.ends_with(".prune") || path.ends_with(".rm")) => "-a,--all -f,--force \
            --volumes --filter=",
        ("helm", "install" | "upgrade" | "template") => "-f,--values=@read --set= --set-file=@keyed --version= \
            --timeout= -i,--install --force",
        ("cargo", "publish" | "install" | "yank") => "-p,--package= --registry= --token= --manifest-path= \
            --vers,--version= -n,--dry-run -f,--force --allow-dirty --no-verify",
        ("pip", "install" | "uninstall") => "-r,--requirement=@read -c,--constraint=@read -e,--editable= -t,--target= \
            -i,--index-url= -U,--upgrade -y,--yes --user",
        _ => return None,
    }))
}

pub(super) fn is_listed(name: &str) -> bool {
    row(name).is_some()
}

/// What the subcommand in `words` does with its operands, for the programs whose files are followed.
pub(super) fn files<'a>(name: &str, words: &'a [Word]) -> Option<(Operands, ParsedArguments<'a>)> {
    let is_followed =
        matches!(name, "kubectl" | "oc" | "helm" | "pip" | "ruff") || may_copy(name, words);
    let reading = is_followed.then(|| read(name, words))?.filter(|reading| !reading.only_helps)?;
    let operands = match (name, Word::join(&reading.subcommand, " ").marked()) {
        ("ruff", "format") => Operands::Reformat("*.*py*"),
        ("ruff", "check") => Operands::Format("*.*py*"),
        ("gsutil", "cp") | (_, "s3 cp" | "storage cp") => Operands::Transfer,
        (_, "cp" | "compose cp" | "s3 sync") => Operands::TransferTree,
        _ => Operands::Unopened,
    };
    Some((operands, reading))
}

/// Whether the program `name` may copy files to or from a container or a bucket.
pub(super) fn may_copy(name: &str, words: &[Word]) -> bool {
    matches!(name, "kubectl" | "oc" | "docker" | "podman" | "nerdctl" | "aws" | "gsutil" | "gcloud")
        && words.iter().any(|word| word.is("cp") || word.is("sync"))
}

/// Whether the program `name` loads variables from the file after `--env-file`.
pub(super) fn takes_env_file(name: &str) -> bool {
    matches!(name, "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose")
        || matches!(name, "node" | "deno" | "bun" | "tsx" | "uv" | "uvx" | "uvicorn")
}

/// Reads the arguments of the program `name`, if it has subcommands or is a task runner.
pub(super) fn read<'a>(name: &str, words: &'a [Word]) -> Option<ParsedArguments<'a>> {
    const MAX_LEVELS: usize = 4;
    let mut reading = ParsedArguments { words, ..ParsedArguments::default() };
    let Some(row) = row(name) else {
        reading.args = tasks::options(name)?.parse(words);
        reading.only_helps = reading.args.has("--help") || reading.has_unlisted_help();
        return Some(reading);
    };
    // rustup's `+nightly` comes before all else.
    let mut at = usize::from(
        name == "cargo" && words.first().is_some_and(|word| word.prefix().starts_with('+')),
    );
    let mut path = String::new();
    for _ in 0..MAX_LEVELS {
        if !row.is_group(&path) {
            break;
        }
        let spec = own_options(name, &path).unwrap_or(row.global).stop_at_operand();
        let parsed = spec.parse(&words[at..]);
        let (start, taken) = (at, words.len() - parsed.operands.len());
        add_options(&mut reading.args, parsed, start);
        at = words.len().min(taken + 1);
        // A word that splits may hold the subcommand, and then nothing after it can be read.
        let split = words[start..at].iter().find(|word| word.may_split());
        let Some(word) = split.or(words.get(taken)) else { break };
        let Some(text) = word.known() else {
            reading.subcommand.push(word.clone());
            break;
        };
        let text = if path.is_empty() { tasks::main_name(name, text) } else { text };
        path = [path.as_str(), if path.is_empty() { "" } else { "." }, text].concat();
        reading.subcommand.push(text.into());
        if let Some(main) = row.main_name(&path) {
            path = main.to_owned();
            reading.subcommand =
                main.split('.').filter(|word| !word.is_empty()).map(Word::from).collect();
        }
    }
    let rest = &words[at..];
    let global = Some(row.global).filter(|_| row.persist);
    let parsed = match (own_options(name, &path), global) {
        (Some(own), Some(global)) => together(own.parse(rest), global.parse(rest)),
        (own, global) => own.or(global).unwrap_or(Spec::new("")).parse(rest),
    };
    reading.args.operands = parsed.operands.clone();
    add_options(&mut reading.args, parsed, at);
    if matches!(name, "kubectl" | "oc") {
        kubectl::spell_out_resources(&mut reading);
    }
    // What follows `docker run IMAGE` or `cargo run` belongs to another program.
    let passes_on = path.ends_with("run") || path.ends_with("exec");
    reading.only_helps = !passes_on && (reading.args.has("--help") || reading.has_unlisted_help());
    Some(reading)
}

/// Adds the options of `part`, which was parsed from the words from `offset` on.
fn add_options<'a>(all: &mut Parsed<'a>, part: Parsed<'a>, offset: usize) {
    let moved = |given: Given<'a>| Given { index: given.index + offset, ..given };
    all.options.extend(part.options.into_iter().map(moved));
    all.unlisted.extend(part.unlisted.into_iter().map(|index| index + offset));
    all.open = all.open.or(part.open);
}

/// One reading from two of the same words, each by a spec that has some of the options.
fn together<'a>(mut one: Parsed<'a>, other: Parsed<'a>) -> Parsed<'a> {
    let place = |word: &&Word| std::ptr::from_ref(*word);
    one.operands.retain(|word| other.operands.binary_search_by_key(&place(word), place).is_ok());
    one.unlisted.retain(|index| other.unlisted.binary_search(index).is_ok());
    one.options.extend(other.options);
    one
}

/// The task file that the program `name` rewrites with these arguments.
pub(super) fn rewritten_task_file(name: &str, words: &[Word]) -> Option<&'static str> {
    let has = |run: &[&str]| {
        words
            .windows(run.len())
            .any(|words| words.iter().zip(run).all(|(word, text)| word.is(text)))
    };
    match name {
        "npm" | "pnpm" | "bun" => {
            (has(&["pkg", "set"]) || has(&["pkg", "delete"]) || has(&["set-script"]))
                .then_some("package.json")
        }
        "mise" => (has(&["tasks", "add"]) || has(&["task", "add"])).then_some("mise.toml"),
        _ => None,
    }
}
