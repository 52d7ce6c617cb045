/* Preloaded by `bench --cpu`, it hides processor features from every library in a process. Linux on x86-64 only.
 *
 * Libraries pick their kernels by the CPUID instruction. Linux can make that instruction fault, and the handler answers in its place.
 * It always hides bfloat16 and AMX. Compiled with -DONLY_AVX2, it also hides AVX-512, AVX10 and VNNI.
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define BIT(n) (1u << (n))

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *instruction = (const unsigned char *)registers[REG_RIP];
    if (info->si_code != SI_KERNEL || instruction[0] != 0x0f || instruction[1] != 0xa2) {
        signal(number, SIG_DFL); /* A real crash, which recurs on return. */
        return;
    }
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) d &= ~(BIT(22) | BIT(24) | BIT(25)); /* AMX */
    if (leaf == 7 && subleaf == 1) a &= ~BIT(5);                        /* AVX-512 bfloat16 */
#ifdef ONLY_AVX2
    if (leaf == 7 && subleaf == 0) { /* Each part of AVX-512 */
        b &= ~(BIT(16) | BIT(17) | BIT(21) | BIT(26) | BIT(27) | BIT(28) | BIT(30) | BIT(31));
        c &= ~(BIT(1) | BIT(6) | BIT(11) | BIT(12) | BIT(14));
        d &= ~(BIT(2) | BIT(3) | BIT(8) | BIT(23));
    }
    if (leaf == 7 && subleaf == 1) a = d = 0; /* AVX-VNNI, AVX10 and all that is newer */
#endif
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void begin(void) {
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGSEGV, &action, NULL) || allow_cpuid(0)) {
        fputs("This computer cannot hide processor features: /proc/cpuinfo lacks the flag cpuid_fault. Leave out --cpu.\n", stderr);
        _exit(1);
    }
}
