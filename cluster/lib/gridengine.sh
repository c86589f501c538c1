# shellcheck shell=bash disable=SC2154
# Grid Engine: a master and one execution host, in a cell apart from the system's.

start_gridengine() {
    local programs=/usr/lib/gridengine share=/usr/share/gridengine
    local common=$SGE_ROOT/default/common spooling architecture kind
    architecture=$("$share/util/arch")
    mkdir -p "$common" "$SGE_ROOT"/{bin,lib,utilbin,spool/{db,qmaster/job_scripts,execd}}
    ln -s "$share/util" "$SGE_ROOT/util"
    for kind in bin lib utilbin; do ln -s "$programs" "$SGE_ROOT/$kind/$architecture"; done
    hostname >"$common/act_qmaster"
    sed -E "s|^(admin_user).*|\1 none|; s|^(binary_path).*|\1 $SGE_ROOT/bin|
        s|/var/spool/gridengine/spooldb|$SGE_ROOT/spool/db|; s|/var/spool/gridengine|$SGE_ROOT/spool|" \
        "$share/default-bootstrap" >"$common/bootstrap"
    sed -E "s|^(min_[ug]id).*|\1 0|; s|^(load_report_time).*|\1 00:00:05|; s|/var/spool/gridengine|$SGE_ROOT/spool|" \
        "$share/default-configuration" >"$SGE_ROOT/configuration"

    spooling=$programs/spooldefaults
    {
        "$programs/spoolinit" berkeleydb libspoolb "$SGE_ROOT/spool/db" init
        "$spooling" configuration "$SGE_ROOT/configuration"
        "$spooling" complexes "$share/util/resources/centry"
        "$spooling" usersets "$share/util/resources/usersets"
        "$spooling" managers "$(id -un)"
    } >"$SGE_ROOT/setup.log"

    daemon gridengine/master env SGE_ND=1 "$programs/sge_qmaster"
    await gridengine/master "$programs/qconf" -sh
    {
        "$programs/qconf" -as "$(hostname)"
        EDITOR=$cluster/conf/gridengine/edit "$programs/qconf" -msconf
        EDITOR=$cluster/conf/gridengine/edit "$programs/qconf" -aq all.q
    } >>"$SGE_ROOT/setup.log" 2>&1
    daemon gridengine/execd env SGE_ND=1 "PATH=$NODE_PATH" "$programs/sge_execd"
    await gridengine/execd "$programs/qselect" -l "arch=$architecture"
}
