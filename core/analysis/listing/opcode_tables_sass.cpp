#include "core/analysis/listing/opcode_tables.h"

// NVIDIA names these opcodes but does not specify them. What is said beyond the name is what compiled code shows.
namespace kp {
namespace {

constexpr std::string_view sassOpcodes = R"(
FADD FADD32I: Adds two floats.
FMUL FMUL32I: Multiplies two floats.
FFMA FFMA32I: d = a * b + c on floats, rounded once.
FADD2: Adds two pairs of floats at once.
FMUL2: Multiplies two pairs of floats at once.
FFMA2: d = a * b + c on two pairs of floats at once.
FHADD: Adds a 16-bit float to a float.
FHFMA: Multiplies 16-bit floats, and adds the product to a float.
FCHK: Sets a predicate where a division's operands are so extreme that it needs the slow path.
FMNMX: Gives the smaller of two floats where the predicate is true, else the larger.
FMNMX3: Gives the smallest or the largest of three floats.
FSEL: d = p ? a : b on floats, without a branch.
FSET: Compares two floats, and writes the answer to a register.
FSETP: Compares two floats, combines the answer with a predicate, and writes it to another.
FSWZADD: Adds or subtracts floats by a pattern over each four lanes, as for a derivative.
FRND: Rounds a float to a whole number, which stays a float.
MUFU: An approximation from the special function unit, which takes fewer lanes a cycle than FFMA does.
HADD2 HADD2_32I: Adds two pairs of 16-bit floats.
HADD2.F32: Widens a half to a float, by adding zero.
HMUL2 HMUL2_32I: Multiplies two pairs of 16-bit floats.
HFMA2 HFMA2_32I: d = a * b + c on two pairs of 16-bit floats. With -RZ and RZ as factors, it only loads a constant.
HMNMX2: Gives the smaller or the larger in each of two pairs of 16-bit floats.
VHMNMX: Gives the smallest or the largest of three operands, for each of their two 16-bit floats.
HSET2: Compares two pairs of 16-bit floats, and writes the answers to a register.
HSETP2: Compares two pairs of 16-bit floats, and writes the answers to predicates.
DADD: Adds two doubles, each in a pair of registers. Most GPUs do this far more slowly than FADD.
DMUL: Multiplies two doubles, each in a pair of registers. Most GPUs do this far more slowly than FMUL.
DFMA: d = a * b + c on doubles, rounded once. Most GPUs do this far more slowly than FFMA.
DSETP: Compares two doubles, and writes the answer to a predicate.
HMMA: The warp computes D = A * B + C on the tensor cores, from half, bfloat16 or TF32 matrices.
IMMA: The warp computes D = A * B + C on the tensor cores, from matrices of small integers.
DMMA: The warp computes D = A * B + C on the tensor cores, in doubles.
BMMA: The warp computes a product of bit matrices on the tensor cores, by counting bits.
QMMA: The warp computes D = A * B + C on the tensor cores, from floats of 8 bits or fewer.
OMMA: The warp computes D = A * B + C on the tensor cores, from 4-bit floats.
HGMMA: Four warps start a product of half, bfloat16 or TF32 matrices on the tensor cores: PTX's wgmma.
IGMMA: Four warps start a product of integer matrices on the tensor cores: PTX's wgmma.
QGMMA: Four warps start a product of 8-bit float matrices on the tensor cores: PTX's wgmma.
BGMMA: Four warps start a product of bit matrices on the tensor cores: PTX's wgmma.
WARPGROUP: Opens a run of wgmma products for four warps, or waits for them.
WARPGROUPSET: Sets the counters by which four warps keep track of their products.
IADD IADD32I: Adds two integers.
IADD3: d = a + b + c on integers. Predicates after d receive the carries.
VIADD: Adds two integers, or both of their 16-bit halves.
VIADDMNMX: Adds two integers, then gives the smaller or the larger of that sum and a third.
UIMAD: d = a * b + c on integers, once for the whole warp, on UR registers.
IMAD: d = a * b + c on integers. The compiler also uses it to move, add and shift, to share the work between units.
IMAD.MOV: Copies a value. It is written as a multiply-add so that it runs on that unit, while the integer one is busy.
IMAD.IADD: Adds two integers, on the multiply-add unit.
IMAD.SHL: Shifts left, by multiplying with a power of two.
IMAD.WIDE: d = a * b + c, where c and d have 64 bits. Usually an element's address: index * size + base.
IMUL IMUL32I: Multiplies two integers.
IABS: Gives an integer's absolute value.
IMNMX VIMNMX: Gives the smaller of two integers where the predicate is true, else the larger.
VIMNMX3: Gives the smallest or the largest of three integers.
IDP IDP4A: Adds to c the dot product of the small integers that are packed in a and b.
ISETP: Compares two integers, combines the answer with a predicate, and writes it to another.
ISCADD ISCADD32I: d = (a << n) + b.
LEA: d = (a << n) + b, usually for an address. It reads no memory.
LOP LOP32I: A bitwise AND, OR or XOR.
LOP3: Any bitwise function of a, b and c. The constant is its truth table: 0xc0 is a & b, 0xfc is a | b, 0x3c is a ^ b.
SHF: Shifts the 64 bits of two registers and keeps 32. Plain shifts and rotations are made with it.
SHL: Shifts left.
SHR: Shifts right.
BMSK: Makes a mask with a run of ones, from its start and its length.
BREV: Reverses the order of the bits.
FLO: Gives the place of the highest set bit.
POPC: Counts the bits that are set.
SGXT: Extends the low bits of a register with their sign, or with zeros.
VABSDIFF: d = |a - b| + c on integers.
VABSDIFF4: Gives |a - b| for each of four bytes, or their sum.
F2F: Converts a float to another width. The result's type is written first.
F2FP: Converts floats to a narrower format and packs them into a register, or unpacks such.
F2I: Converts a float to an integer.
F2IP: Converts floats to narrow integers, and packs them into a register.
I2F I2FP: Converts an integer to a float. An I2F.RP before MUFU.RCP starts an integer division.
I2I: Converts an integer to another width, with a clamp.
I2IP: Clamps two integers to a narrow type, and packs them into a register.
MOV MOV32I: Copies a register or a constant.
MOVM: Transposes or widens a small matrix that is spread over the warp's lanes.
PRMT: Builds a word from any four of the eight bytes of two registers.
SEL: d = p ? a : b, without a branch.
SHFL: Each lane reads a register of another lane of its warp.
PLOP3: Any logical function of three predicates. The constants are truth tables.
PSETP: Combines predicates by AND, OR or XOR.
P2R: Packs predicates into the bits of a register, often because there are too few of them.
R2P: Sets predicates from the bits of a register.
LD: Loads through a generic address, because the compiler could not tell which memory it points to.
LDG: Loads from global memory. The warp waits only when it first uses the value.
LDS: Loads from shared memory. Lanes that want different words of one bank take turns.
LDL: Loads from local memory: a spilled register, or an array that could not stay in registers.
LDC: Loads from constant memory, where the kernel's parameters are too. Lanes with different addresses take turns.
LDCU ULDC: Loads from constant memory, often a parameter, into a register that the whole warp shares.
LDSM: The warp loads small matrices from shared memory, spread over its lanes for the tensor cores.
LDGSTS: Starts a copy from global to shared memory that uses no register: PTX's cp.async.
LDGDEPBAR: Closes a group of LDGSTS copies, for a DEPBAR to wait for.
LDGMC: Loads from the memory of several GPUs at once, and combines the values.
ST: Stores through a generic address, because the compiler could not tell which memory it points to.
STG: Stores to global memory.
STS: Stores to shared memory. Lanes that write different words of one bank take turns.
STL: Stores to local memory: a spilled register, an array that could not stay in registers, or printf's arguments.
STSM: The warp stores small matrices that are spread over its lanes to shared memory.
STAS: Starts a store to the shared memory of a block of the cluster, and reports it to an mbarrier.
ATOM: Changes a value at a generic address as one step, and gives the old one.
ATOMG: Changes a value in global memory as one step, and gives the old one.
ATOMS: Changes a value in shared memory as one step, and gives the old one.
RED REDG: Changes a value in global memory as one step. It gives nothing back, so the warp need not wait.
REDAS: Starts an atomic change in the shared memory of a block of the cluster, and reports it to an mbarrier.
SYNCS: Sets up, arrives at or tests a barrier that lives in shared memory: PTX's mbarrier.
ARRIVES: Makes a barrier in shared memory count an arrival once the thread's LDGSTS copies are done.
MATCH: Gives the mask of the lanes that hold the same value.
QSPC: Tells which memory a generic address points to.
CCTL CCTLL CCTLT: Tells a cache to prefetch, write back or forget lines.
MEMBAR: Waits until the thread's earlier memory accesses can be seen throughout a scope: __threadfence().
FENCE: Orders accesses that reach memory by different routes, such as plain stores and bulk copies.
ERRBAR CGAERRBAR: Goes with a fence, and waits until any errors of earlier accesses have been reported.
R2UR: Copies a value that all lanes agree on to a register that the whole warp shares.
S2R: Reads a special register, such as the thread's index. It takes much longer than a move.
S2UR: Reads a special register, such as the block's index, into a register that the whole warp shares.
CS2R: Reads a special register, such as the clock, quickly. With SRZ it sets a pair of registers to zero.
CS2UR: Reads a special register, such as the clock, into a register that the whole warp shares.
REDUX CREDUX: Combines a value from each lane into a register that the whole warp shares.
VOTE: Combines a predicate across the lanes, or gives each lane's as one bit.
VOTEU: Combines a predicate across the lanes, into a register or predicate that the whole warp shares.
UCLEA: Computes an address in constant memory, once for the whole warp.
UP2UR: Packs the warp's uniform predicates into the bits of a uniform register.
UR2UP: Sets the warp's uniform predicates from the bits of a uniform register.
UCGABAR_ARV: Arrives at the cluster's barrier, and goes on.
UCGABAR_WAIT: Waits until the whole cluster has arrived at its barrier.
USETMAXREG: Gives some of the warp's registers back to the block's pool, or takes more.
USETSHMSZ: Changes how much shared memory the block holds.
UGETNEXTWORKID: Asks to take over the work of a cluster that has not started.
UMEMSETS: Fills a range of shared memory with zeros.
UREDGR: One atomic change in global memory for the whole warp, which releases its earlier writes.
USTGR: One store to global memory for the whole warp, which releases its earlier writes.
UVIRTCOUNT: Keeps count of a resource that blocks share, as when tensor memory is given back.
UBLKCP: Has the copy engine (TMA) move a run of bytes: PTX's cp.async.bulk.
UBLKPF: Has the copy engine (TMA) bring a run of bytes into the L2 cache.
UBLKRED: Has the copy engine (TMA) combine a run of shared memory into its destination.
UTMALDG: Has the copy engine (TMA) bring a tile of an array from global to shared memory.
UTMASTG: Has the copy engine (TMA) write a tile from shared memory to an array in global memory.
UTMAREDG: Has the copy engine (TMA) combine a tile in shared memory into an array in global memory.
UTMAPF: Has the copy engine (TMA) bring a tile of an array into the L2 cache.
UTMACCTL: Prefetches a tensor map into the copy engine's cache, or makes it forget one.
UTMACMDFLUSH: Closes a group of the copy engine's work, to wait for later.
LDT LDTM: The warp loads registers from tensor memory.
STT STTM: The warp stores registers to tensor memory.
UTCHMMA: Starts a product of half, bfloat16 or TF32 matrices whose sum builds up in tensor memory.
UTCIMMA: Starts a product of integer matrices whose sum builds up in tensor memory.
UTCQMMA: Starts a product of matrices of floats of 8 bits or fewer, whose sum builds up in tensor memory.
UTCOMMA: Starts a product of 4-bit float matrices whose sum builds up in tensor memory.
UTCBAR: Makes an mbarrier count an arrival once the tensor cores' earlier work is done.
UTCCP: Starts a copy from shared memory to tensor memory.
UTCSHIFT: Moves the rows of a matrix in tensor memory along.
UTCATOMSWS: Changes, as one step, the record of which tensor memory is taken.
TEX: Samples a texture, with its addressing and filtering.
TLD: Reads one texel at whole coordinates, without filtering.
TLD4: Gathers one component of the four texels that bilinear filtering would blend.
TMML: Tells which mipmap level a sample would use.
TXD: Samples a texture, choosing the mipmap level from given gradients.
TXQ: Reads a texture's size or settings.
SULD: Loads from a surface.
SUST: Stores to a surface.
SUATOM: Changes an element of a surface as one step, and gives the old value.
SURED: Changes an element of a surface as one step.
BRA: Jumps to a label. Where only some lanes jump, the warp diverges.
BRX BRXU: Jumps by a distance that a register holds, as a switch does.
JMP: Jumps to an absolute address.
JMX JMXU: Jumps to an address that a register holds.
BSSY: Notes which lanes are together before a branch, so that they can meet again at a BSYNC.
BSYNC: Waits for the lanes that the matching BSSY noted, so that the warp goes on as one.
BREAK: Takes lanes off a BSSY's list, since they leave by another way.
BMOV: Saves, restores or clears a register of BSSY and BSYNC.
WARPSYNC: Waits for the lanes in the mask: __syncwarp().
ENDCOLLECTIVE: Ends what a WARPSYNC.COLLECTIVE began: a step that diverged lanes take together.
CALL: Calls a function that was not inlined, or a slow path such as that of a division.
RET: Returns to the address in a register.
EXIT: Ends the thread.
KILL: Discards the thread.
BPT: Stops in the debugger, or ends the kernel with an error.
ELECT: Picks one of the active lanes. The predicate is true in that lane alone.
NANOSLEEP: Lets the thread sleep for roughly this many nanoseconds.
YIELD: Lets other lanes of a diverged warp have their turn, so that a loop that waits for them can end.
PREEXIT: Lets a dependent kernel start before this one has ended.
ACQBULK: Waits for the kernels that this one depends on: PTX's griddepcontrol.wait.
ACQSHMINIT: Waits until a bulk fill of shared memory is done.
LEPC: Gives an address in the code, usually the one that a call is to return to.
RPCMOV: Reads or writes a saved program counter.
BAR: A barrier among the threads of a block. BAR.SYNC 0x0 is __syncthreads().
B2R: Reads a barrier's state, such as the result of __syncthreads_count().
R2B: Writes a barrier's state.
DEPBAR: Waits until few enough of the warp's earlier asynchronous instructions are unfinished.
GETLMEMBASE: Reads where the thread's local memory starts.
SETLMEMBASE: Sets where the thread's local memory starts.
SETCTAID: Sets the block's index.
PMTRIG: Signals an event that a profiler can count.
NOP: Does nothing. It pads the code, or holds a place or a wait.
)";

constexpr std::string_view sassModifiers = R"(
E: with a 64-bit address
U8: unsigned 8-bit integer
S8: signed 8-bit integer
U16: unsigned 16-bit integer
S16: signed 16-bit integer
U32: unsigned 32-bit integer
S32: signed 32-bit integer
U64: unsigned 64-bit integer
S64: signed 64-bit integer
U4 S4: 4-bit integer
S16x2 U16x2: two 16-bit integers in one register
F16: half
F16x2 F16_V2: two halves in one register
BF16 BF16_V2 BF16x2: bfloat16
TF32: a float's range with a 10-bit fraction
F32: float
F64: double
E4M3 E5M2: 8-bit float
E2M3 E3M2: 6-bit float
E2M1: 4-bit float
32: 32 bits
64: 64 bits, in two registers
128: 128 bits, in four registers
256: 256 bits, in eight registers
CONSTANT: through the read-only cache
STRONG: coherent within the scope that follows
MMIO: always carried out exactly as written
CTA: among the threads of the block
SM: among the threads of the multiprocessor
GPU: among all threads of this GPU
SYS: among the host and all GPUs
SC: all such fences happen in one order
EF: among the first to be evicted
EL: among the last to be evicted
LU: the last use of this line
NA: not kept in L1
BYPASS: not through L1
LTC64B LTC128B LTC256B: prefetches this much into L2
ZFILL: fills what is not read with zeros
IVALL: forgets all lines
RN: rounds to nearest, ties to even
RZ TRUNC: rounds toward zero
RM FLOOR: rounds down
RP CEIL: rounds up
FTZ: subnormal numbers count as zero
SAT: clamps the result: a float to [0, 1], an integer to its type's range
SATFINITE: clamps to the largest finite value
RELU: a negative result becomes 0
FMNMX/NAN HMNMX2/NAN FMNMX3/NAN: a NaN operand gives NaN
PACK_AB: packs both operands into the result
RCP: 1 / a
RSQ: 1 / sqrt(a)
SQRT: the square root
RCP64H: the high word of 1 / a, for a double
RSQ64H: the high word of 1 / sqrt(a), for a double
EX2: 2 to the power a
LG2: the logarithm to base 2
SIN: the sine, of an angle in turns
COS: the cosine, of an angle in turns
TANH: the hyperbolic tangent
EQ: a == b
NE: a != b
LT: a < b
LE: a <= b
GT: a > b
GE: a >= b
EQU NEU LTU LEU GTU GEU: the comparison, but also true where either is NaN
NUM: neither is NaN
NAN: either is NaN
AND: combines by AND
OR: combines by OR
XOR: combines by XOR
EX: the high word of a 64-bit comparison
BF: true is written as 1.0
X: adds the carry in a predicate: the high word of a wider sum
HI: gives the high word
SX32: a is extended with its sign
WIDE: the result has 64 bits
LUT: by a truth table
SHF/L: to the left
SHF/R: to the right
SHF/W: a count that is too large wraps round
FLO/SH: gives the shift that would bring the bit to the top
HFMA2/MMA: on the tensor cores' pipeline
ADD SUM: adds
MIN: keeps the smaller
MAX: keeps the larger
INC: counts up, and wraps to 0 past a limit
DEC: counts down, and wraps to a limit past 0
EXCH: swaps the value in
CAS CAST: swaps the value in only where the old one is as expected
SPIN: in a loop that tries again
POPC: counts what is true
SHFL/UP: from a lower lane
SHFL/DOWN: from a higher lane
SHFL/BFLY: from the lane whose number is this one's XOR a mask
SHFL/IDX: from a given lane
VOTE/ALL VOTEU/ALL: true where it holds in every lane
VOTE/ANY VOTEU/ANY: true where it holds in some lane
MATCH/ALL: only where every lane has the same value
MATCH/ANY: whichever lanes have this lane's value
BAR/SYNC: waits for the others
BAR/ARV: counts as there, and goes on
BAR/RED: also combines a predicate across the threads
BRA/DIV: only where the warp has diverged
BRA/CONV: only where the warp has not diverged
BRA/U: by a predicate that the whole warp shares
REL: relative to this instruction
ABS: at an absolute address
TRAP: ends the kernel with an error
DEPBAR/LE: until at most this many are left
M88: 8×8 matrices
MT88: 8×8 matrices, transposed on the way
LDSM/16 STSM/16: of 16-bit elements
LDSM/2 STSM/2: two of them
LDSM/4 STSM/4: four of them
ROW: stored row by row
COL: stored column by column
SP: half of A is zeros that are not stored
1D 2D 3D 4D 5D: the number of dimensions
MULTICAST: to several blocks of the cluster at once
2CTA: for a pair of blocks
operand/reuse: kept at hand for the next instruction, which spares a read of the register file
operand/64: with the next register, as 64 bits
operand/X4 operand/X8 operand/X16: multiplied by this number
operand/H0_H0: its low half, in both places
operand/H1_H1: its high half, in both places
operand/X operand/Y operand/Z: along this axis
)";

constexpr std::string_view sassOperands = R"(
R#: One of the thread's 32-bit registers. A wider value takes those that follow too.
RZ: Reads as zero. What is written to it is dropped.
UR#: A uniform register: one value for the whole warp, which does not count among the thread's registers.
URZ: The uniform register that reads as zero.
P#: One of the thread's seven predicates: true or false.
PT: The predicate that is always true. What is written to it is dropped.
UP#: A uniform predicate: one truth for the whole warp.
UPT: The uniform predicate that is always true.
PR: All of the thread's predicates, as bits.
B#: Holds the lanes that are to meet again, for BSSY and BSYNC.
SB#: A scoreboard: a count of the warp's unfinished instructions.
c[]: Constant memory, as c[bank][offset]. Bank 0 has the launch's sizes and then the kernel's parameters.
desc[]: A descriptor in uniform registers that says how to cache the access. The address follows it.
gdesc[]: Descriptors in uniform registers that say where a product's matrices are in shared memory.
tmem[]: An address in tensor memory.
SRZ: The special register that reads as zero.
SR_TID: threadIdx: the thread's place in its block.
SR_CTAID: blockIdx: the block's place in the grid.
SR_LANEID: The thread's place in its warp, from 0 to 31.
SR_CgaCtaId: The block's place in its cluster, from which the address of its shared memory is made.
SR_CLOCKLO SR_CLOCKHI: The multiprocessor's count of cycles.
SR_GLOBALTIMERLO SR_GLOBALTIMERHI: The GPU's time in nanoseconds.
SR_EQMASK SR_LTMASK SR_LEMASK SR_GTMASK SR_GEMASK: A mask of the lanes whose numbers compare so with this one's.
SR_VIRTID SR_VIRTUALSMID: Tells where the warp runs: its slot, or its multiprocessor.
SR_SWINHI SR_SWINLO: Where shared memory lies among the generic addresses.
)";

} // namespace

const HelpTables sassHelpTables{sassOpcodes, sassModifiers, sassOperands};

} // namespace kp
