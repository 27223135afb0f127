//! The system calls that the code may not make.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

const DENIED: &[libc::c_long] = &[
    // Each process would have limits of its own, and no limit on their number binds root.
    #[cfg(target_arch = "x86_64")]
    libc::SYS_fork,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_vfork,
    libc::SYS_clone3,
    // These hold memory that the limit does not count.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // A network namespace does not part every kind of socket, and none parts the keyrings.
    libc::SYS_socket,
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // The process that ends the sandbox is inside it.
    libc::SYS_ptrace,
    libc::SYS_process_vm_writev,
    // No analysis needs these parts of the kernel.
    libc::SYS_bpf,
    libc::SYS_io_uring_setup,
    libc::SYS_perf_event_open,
    libc::SYS_setns,
    libc::SYS_unshare,
    libc::SYS_userfaultfd,
];

/// The x32 interface has the same calls under other numbers.
const INTERFACES: &[i64] = if cfg!(target_arch = "x86_64") { &[0, 0x4000_0000] } else { &[0] };

/// As bubblewrap's `--seccomp` reads it.
pub(crate) fn program() -> Result<Vec<u8>, BackendError> {
    let is_no_thread = SeccompCmpOp::MaskedEq(libc::CLONE_THREAD as u64);
    let new_process = SeccompRule::new(vec![SeccompCondition::new(
        0,
        SeccompCmpArgLen::Dword,
        is_no_thread,
        0,
    )?])?;
    let mut rules = BTreeMap::new();
    for offset in INTERFACES {
        rules.extend(DENIED.iter().map(|call| (call + offset, Vec::new())));
        rules.insert(libc::SYS_clone + offset, vec![new_process.clone()]);
    }
    // On this error the C library starts a thread with `clone`, whose flags a filter can read.
    let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
    let machine = std::env::consts::ARCH.try_into()?;
    let program: BpfProgram =
        SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine)?.try_into()?;
    let bytes = program.iter().flat_map(|step| {
        [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
    });
    Ok(bytes.collect())
}
