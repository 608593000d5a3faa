#include "core/analysis/listing/opcode_tables.h"

namespace kp {
namespace {

constexpr std::string_view ptxOpcodes = R"(
abs: d = |a|.
activemask: Gives a bit for each lane of the warp that is executing this instruction.
add: d = a + b.
addc: d = a + b + the carry flag, for sums wider than a register.
alloca: Takes memory from the thread's stack, until the function returns.
and: d = a & b, on bits or on predicates.
applypriority: Changes how soon the L2 cache gives up a range that it holds.
atom: Reads, changes and writes a value in memory as one step, and gives the old value. atomicAdd() and its kin.
bar barrier: A barrier among the threads of a block. Barrier 0 with .sync is __syncthreads().
bar.warp.sync: Waits for the lanes in the mask, and orders their memory accesses: __syncwarp().
barrier.cluster: A barrier among all threads of a cluster, in two halves: arrive, then wait.
bfe: Takes c bits out of a, starting at bit b, and extends them with zeros or their sign.
bfi: Copies b, with a field at a given place and length replaced by the low bits of a.
bfind: Gives the place of the highest bit that differs from the sign, or 0xffffffff where there is none.
bmsk: Makes a mask of b ones, starting at bit a.
bra: Jumps to a label. Where a guard lets only some lanes jump, the warp diverges.
brev: Reverses the order of the bits.
brkpt: Stops in the debugger.
brx: Jumps to the label that an index picks from a list, as a switch does.
call: Calls a function that was not inlined. Arguments and results travel in .param variables.
clusterlaunchcontrol: Tries to cancel a cluster that has not started, so as to take over its work; or reads the answer.
clz: Counts the zero bits above the highest one.
cnot: d = 1 where a is 0, else 0: C's operator !.
copysign: Gives b with the sign of a.
cos: A quick approximation of the cosine of an angle in radians: __cosf().
cp.async: Starts a copy of 4, 8 or 16 bytes from global to shared memory that uses no register, and goes on.
cp.async.commit_group: Closes a group of the cp.async copies that this thread has started, to wait for later.
cp.async.wait_group: Waits until at most N of this thread's latest groups of copies are unfinished.
cp.async.wait_all: Waits for all of this thread's cp.async copies.
cp.async.mbarrier.arrive: Makes an mbarrier count an arrival once this thread's earlier cp.async copies are done.
cp.async.bulk: Has the copy engine (TMA) move a run of bytes between global and shared memory, and goes on.
cp.async.bulk.tensor: Has the copy engine (TMA) move a tile of the array that a tensor map describes, and goes on.
cp.async.bulk.prefetch: Asks for a run of bytes, or a tile, to be brought into the L2 cache.
cp.async.bulk.commit_group: Closes a group of the bulk copies that this thread has started, to wait for later.
cp.async.bulk.wait_group: Waits until at most N of this thread's latest groups of bulk copies are unfinished.
cp.reduce.async.bulk: A bulk copy that combines each element with the one at its destination.
createpolicy: Makes a value that later accesses pass as a hint on what the L2 cache should keep.
cvt: Converts between number types. The result's type is written first, then the operand's.
cvt.pack: Clamps two integers to a narrow type, and packs them into one register.
cvta: Turns an address in one state space into a generic address.
cvta.to: Turns a generic address into one in the named state space. For global memory it costs nothing.
discard: Lets the L2 cache drop a range without writing it back. Its contents are then undefined.
div: d = a / b. There is no divider in hardware, so all but the approximate forms become long sequences.
dp2a: Adds to c the dot product of a's two 16-bit values with two bytes of b.
dp4a: Adds to c the dot product of the four bytes of a and of b.
elect: Picks one lane of those in the mask. The predicate is true in that lane alone.
ex2: A quick approximation of 2 to the power a.
exit: Ends the thread.
fence membar: Keeps this thread's earlier memory accesses ahead of its later ones, as a scope sees them: __threadfence().
fence.proxy membar.proxy: Orders accesses that reach memory by different routes, such as plain stores and bulk copies.
fma: d = a * b + c, rounded once.
fns: Finds the place of the n-th set bit of a mask, counting from a given bit.
getctarank: Tells which block of the cluster owns a shared address.
griddepcontrol: Lets a dependent kernel start early, or waits for the kernels that this one depends on.
isspacep: Tells whether a generic address lies in the named state space.
istypep: Tells whether a handle is that of a texture, a sampler or a surface.
ld: Loads from memory into a register. Without a state space, the address is generic.
ld.param: Reads a parameter, or a call's result. A kernel's parameters are in constant memory.
ldmatrix: The warp loads small matrices from shared memory, spread over its lanes as mma wants them.
ldu: Loads read-only global data from an address that is the same in every lane.
lg2: A quick approximation of the logarithm to base 2.
lop3: Any bitwise function of three operands. The constant is its truth table.
mad: d = a * b + c.
mad24: Multiplies the low 24 bits of a and b, and adds c.
madc: d = a * b + c + the carry flag, for products wider than a register.
mapa: Gives the address of the same shared variable in another block of the cluster.
match: Gives the mask of the lanes that hold the same value.
max: Gives the larger operand. A NaN loses to a number.
mbarrier: Works on a barrier that lives in shared memory, and counts arrivals and bytes in phases.
mbarrier.init: Sets up a barrier in shared memory, with the number of arrivals that end each phase.
mbarrier.inval: Ends a barrier's life, so that its memory can hold something else.
mbarrier.arrive: Counts an arrival at a barrier in shared memory, without waiting.
mbarrier.arrive_drop: Counts an arrival, and lowers the number that later phases expect.
mbarrier.expect_tx: Adds to the bytes that must be copied before the barrier's phase ends.
mbarrier.complete_tx: Reports bytes as copied to a barrier that expects them.
mbarrier.test_wait: Tells at once whether a phase of the barrier has ended.
mbarrier.try_wait: Tells whether a phase of the barrier has ended, and may sleep a while for it.
mbarrier.pending_count: Reads from a barrier's state how many arrivals it still needed.
min: Gives the smaller operand. A NaN loses to a number.
mma: The warp computes D = A * B + C on the tensor cores. Each lane holds part of each matrix.
mma.sp: The warp computes D = A * B + C on the tensor cores, where half of A is zeros that are not stored.
mov: Copies a register, a constant or an address; with braces it packs or unpacks. Most vanish in SASS.
movmatrix: Transposes an 8×8 matrix that is spread over the warp's lanes.
mul: d = a * b.
mul24: Multiplies the low 24 bits of a and b.
multimem: Accesses an address that stands for memory on several GPUs at once.
nanosleep: Lets the thread sleep for roughly this many nanoseconds.
neg: d = -a.
not: d = ~a, on bits or on a predicate.
or: d = a | b, on bits or on predicates.
pmevent: Signals an event that a profiler can count.
popc: Counts the bits that are set.
prefetch prefetchu: Asks for the cache line at an address ahead of its use.
prmt: Builds a word from any four of the eight bytes of a and b, as c picks them: __byte_perm().
rcp: d = 1 / a.
red: Changes a value in memory as one step. Unlike atom it gives nothing back, so the thread need not wait.
red.async: Starts an atomic change in memory, such as another block's shared memory, and goes on.
redux: Combines a value from each lane in the mask, and gives all of them the result.
rem: d = a % b. Like an integer division it is a long sequence, unless b is a constant.
ret: Returns from a function. In a kernel it ends the thread.
rsqrt: A quick approximation of 1 / sqrt(a).
sad: d = |a - b| + c.
selp: d = p ? a : b, without a branch.
set: Compares two values, and writes the answer as a number.
setmaxnreg: Gives registers back to the block's pool, or takes more, for each warp of a warpgroup.
setp: Compares two values, and writes the answer to a predicate.
shf: Shifts the 64 bits of two registers and keeps 32. With the same register twice, it rotates.
shfl: Each lane reads a register of another lane of its warp, without memory: __shfl_sync() and its kin.
shl: d = a << b.
shr: d = a >> b. A signed type shifts its sign in.
sin: A quick approximation of the sine of an angle in radians: __sinf().
slct: d = c >= 0 ? a : b.
sqrt: Gives the square root.
st: Stores a register to memory. Without a state space, the address is generic.
st.param: Writes an argument for a call, or this function's result.
st.async: Starts a store, such as one to another block's shared memory, and goes on.
st.bulk: Fills a range of shared memory with zeros.
stackrestore: Puts back a saved stack pointer, which frees what alloca has taken since.
stacksave: Reads the stack pointer, for stackrestore.
stmatrix: The warp stores small matrices that are spread over its lanes to shared memory.
sub: d = a - b.
subc: d = a - b - the borrow flag, for differences wider than a register.
suld: Loads from a surface.
suq: Reads a surface's size or format.
sured: Changes an element of a surface as one step.
sust: Stores to a surface.
szext: Extends the low b bits of a with zeros or with their sign.
tanh: A quick approximation of the hyperbolic tangent.
tcgen05: Works with Blackwell's tensor cores and their tensor memory.
tcgen05.alloc: Takes columns of tensor memory, and writes their address to shared memory.
tcgen05.dealloc: Gives columns of tensor memory back.
tcgen05.relinquish_alloc_permit: Promises that this block will take no more tensor memory.
tcgen05.ld: The warp loads registers from tensor memory.
tcgen05.st: The warp stores registers to tensor memory.
tcgen05.cp: Starts a copy from shared memory to tensor memory.
tcgen05.shift: Starts moving the rows of a matrix in tensor memory down by one.
tcgen05.mma: One thread starts a matrix product whose sum builds up in tensor memory.
tcgen05.commit: Makes an mbarrier count an arrival once this thread's earlier tcgen05 work is done.
tcgen05.wait::ld tcgen05.wait::st: Waits for this thread's loads from, or stores to, tensor memory.
tcgen05.fence::before_thread_sync tcgen05.fence::after_thread_sync: Orders tcgen05 work across a meeting of threads.
tensormap: Changes a field of a tensor map, or copies one so that the copy engine sees the change.
testp: Tells whether a float is of a class, such as finite or NaN.
tex: Samples a texture, with its addressing and filtering.
tld4: Gathers one component of the four texels that bilinear filtering would blend.
trap: Ends the kernel with an error.
txq: Reads a texture's size or settings.
vote: Combines a predicate across the lanes of a warp.
vadd vsub vabsdiff vmin vmax vshl vshr vmad vset: Video arithmetic on a chosen byte, half or word of each operand, with an optional clamp and second step.
vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2: Video arithmetic on both 16-bit halves of a register at once.
vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4: Video arithmetic on all four bytes of a register at once.
wgmma.mma_async wgmma: Four warps start a matrix product on the tensor cores, with B in shared memory, and go on.
wgmma.fence: Orders earlier uses of registers before the wgmma products that follow.
wgmma.commit_group: Closes a group of the wgmma products that have been started, to wait for later.
wgmma.wait_group: Waits until at most N of the latest groups of wgmma products are unfinished.
wmma.load: The warp loads a matrix fragment from memory: load_matrix_sync().
wmma.store: The warp stores a matrix fragment to memory: store_matrix_sync().
wmma.mma wmma: The warp computes D = A * B + C on the tensor cores: mma_sync().
xor: d = a ^ b, on bits or on predicates.
)";

constexpr std::string_view ptxModifiers = R"(
pred: true or false
b1: single bits
b8: 8 bits of any type
b16: 16 bits of any type
b32: 32 bits of any type
b64: 64 bits of any type
b128: 128 bits of any type
s4: signed 4-bit integer
s8: signed 8-bit integer
s16: signed 16-bit integer
s32: signed 32-bit integer
s64: signed 64-bit integer
u4: unsigned 4-bit integer
u8: unsigned 8-bit integer
u16: unsigned 16-bit integer
u32: unsigned 32-bit integer
u64: unsigned 64-bit integer
s16x2 u16x2: two 16-bit integers in one register
f16: half
f16x2: two halves in one register
bf16: bfloat16
bf16x2: two bfloat16 values in one register
tf32: a float's range with a 10-bit fraction
f32: float
f32x2: two floats in a 64-bit register
f64: double, which most GPUs compute far more slowly than float
e4m3 e4m3x2 e4m3x4: 8-bit float, with 4 bits of exponent and 3 of fraction
e5m2 e5m2x2 e5m2x4: 8-bit float, with 5 bits of exponent and 2 of fraction
e2m3 e2m3x2 e3m2 e3m2x2: 6-bit float
e2m1 e2m1x2: 4-bit float
ue8m0 ue8m0x2: a power of two in 8 bits, as a scale
v2: two elements in one access
v4: four elements in one access
v8: eight elements in one access
global: global memory
shared shared::cta: the block's shared memory
shared::cluster: the shared memory of any block of the cluster
local: the thread's own memory, which is as far away as global memory
const: constant memory
param param::entry param::func: parameters
nc: through the read-only cache; the data must not change during the kernel
ca: cached at every level
cg: cached in L2, not in L1
cs: streamed: likely used once, so evicted first
lu: the last use of this line
cv: fetched afresh, whatever the caches hold
wb: written back later
wt: written through L2
L1 L2: the level of cache
L1::evict_first L2::evict_first: among the first to be evicted
L1::evict_last L2::evict_last: among the last to be evicted
L1::evict_normal L2::evict_normal: evicted in the usual order
L1::evict_unchanged L2::evict_unchanged: its turn for eviction stays as it is
L1::no_allocate: not kept in L1
L2::64B L2::128B L2::256B: prefetches this much into L2
L2::cache_hint: with a policy from createpolicy
volatile: never merged, dropped or served from a register
weak: no promise on what other threads see
relaxed: indivisible, but orders nothing else
acquire: later accesses stay after it
release: earlier accesses stay before it
acq_rel: both acquires and releases
sc: all such fences happen in one order
mmio: always carried out exactly as written
cta: among the threads of the block
cluster: among the threads of the cluster
gpu gl: among all threads of this GPU
sys: among the host and all GPUs
async: the route of bulk copies and tensor cores
rn: rounds to nearest, ties to even
rna: rounds to nearest, ties away from zero
rz: rounds toward zero
rm: rounds down
rp: rounds up
rs: rounds by random bits
rni: to the nearest whole number, ties to even
rzi: to a whole number, toward zero
rmi: down to a whole number
rpi: up to a whole number
approx: quick, and not correctly rounded
full: approximate to 2 ulp over the whole range
ftz: subnormal numbers count as zero
noftz: subnormal numbers are kept
sat: clamps the result: a float to [0, 1], an integer to its type's range
satfinite: clamps to the largest finite value
relu: a negative result becomes 0
NaN: a NaN operand gives NaN
xorsign: the result's sign is the XOR of the operands' signs
abs: on absolute values
mul/lo mad/lo madc/lo mul24/lo mad24/lo: keeps the low half of the product
mul/hi mad/hi madc/hi mul24/hi mad24/hi: keeps the high half of the product
dp2a/lo: with the low two bytes of b
dp2a/hi: with the high two bytes of b
wide: the result is twice as wide as the operands
cc: sets the carry flag
eq: a == b
ne: a != b
lt: a < b
le: a <= b
gt: a > b
ge: a >= b
lo: a < b, unsigned
ls: a <= b, unsigned
hi: a > b, unsigned
hs: a >= b, unsigned
equ neu ltu leu gtu geu: the comparison, but also true where either is NaN
num: neither is NaN
nan: either is NaN
finite infinite number notanumber normal subnormal: the class to test for
and: combines by AND
or: combines by OR
xor: combines by XOR
add: adds
min: keeps the smaller
max: keeps the larger
inc: counts up, and wraps to 0 past a limit
dec: counts down, and wraps to a limit past 0
setmaxnreg/inc: takes more registers
setmaxnreg/dec: gives registers back
exch: swaps the value in
cas: swaps the value in only where the old one is as expected
popc: counts the bits, or the threads, that are true
sync: waits for all the threads that take part
aligned: every lane of the warp must execute this same instruction
arrive: counts as there, and goes on
wait: waits for the others
red: also combines a predicate across the threads
uni: the same for every active lane
vote/uni: true where all lanes agree
all: true where it holds in every lane
any: true where it holds in some lane
match/all: only where every lane has the same value
match/any: whichever lanes have this lane's value
ballot: gives each lane's predicate as one bit
shfl/up: from the lane that is b lower
shfl/down: from the lane that is b higher
bfly: from the lane whose number is this one's XOR b
shfl/idx: from lane b
shf/l: to the left
shf/r: to the right
clamp: a count that is too large stops at the limit
wrap: a count that is too large wraps round
shiftamt: gives the shift that would bring the bit to the top
row: stored row by row
col: stored column by column
trans: transposed on the way
x1: one matrix
x2: two matrices
x4: four matrices
wmma/a: the left operand
wmma/b: the right operand
wmma/c wmma/d: the accumulator
block_scale: each block of elements has a scale of its own
1d 2d 3d 4d 5d: the number of dimensions
tile: a box of the array
im2col: unfolded for a convolution
mbarrier::complete_tx::bytes: reports the bytes to an mbarrier once they have arrived
bulk_group: is waited for with commit_group and wait_group
multicast::cluster: to several blocks of the cluster at once
expect_tx: also adds to the bytes that the phase waits for
parity: names the phase by whether it is odd
noComplete: must not be the arrival that ends the phase
noinc: the barrier's count already allows for this arrival
cta_group::1: for one block
cta_group::2: for a pair of blocks
operand/x operand/y operand/z: along this axis
)";

constexpr std::string_view ptxOperands = R"(
%tid: threadIdx: the thread's place in its block.
%ntid: blockDim: the block's size in threads.
%ctaid: blockIdx: the block's place in the grid.
%nctaid: gridDim: the grid's size in blocks.
%laneid: The thread's place in its warp, from 0 to 31.
%warpid: The slot in which the warp runs now. It can change, so it is no index.
%nwarpid: How many values %warpid can have.
%smid: The multiprocessor on which the thread runs now.
%nsmid: How many values %smid can have, which may be more than there are multiprocessors.
%gridid: A number that tells this launch from others in the context.
%clusterid: The cluster's place in the grid.
%nclusterid: The grid's size in clusters.
%cluster_ctaid: The block's place in its cluster.
%cluster_nctaid: The cluster's size in blocks.
%cluster_ctarank: The block's place in its cluster, as one number.
%cluster_nctarank: How many blocks the cluster has.
%is_explicit_cluster: Whether the launch gave a cluster size.
%lanemask_eq: A mask of this lane alone.
%lanemask_lt: A mask of the lanes below this one.
%lanemask_le: A mask of this lane and those below it.
%lanemask_gt: A mask of the lanes above this one.
%lanemask_ge: A mask of this lane and those above it.
%clock %clock_hi %clock64: The multiprocessor's count of cycles, or half of it.
%globaltimer %globaltimer_lo %globaltimer_hi: The GPU's time in nanoseconds, or half of it. It may move in coarse steps.
%pm# %pm0_# %pm1_# %pm2_# %pm3_# %pm4_# %pm5_# %pm6_# %pm7_#: A counter for profilers.
%envreg#: A value that the driver sets before the launch, such as where a cooperative grid's barrier is.
%total_smem_size: The block's shared memory in bytes, static and dynamic.
%aggr_smem_size: The block's shared memory in bytes, with what the system reserves.
%dynamic_smem_size: The dynamic shared memory that the launch asked for, in bytes.
%reserved_smem_offset_begin %reserved_smem_offset_end %reserved_smem_offset_cap %reserved_smem_offset_#: Describes the part of shared memory that the system reserves.
%current_graph_exec: Identifies the device graph that is running, or is 0.
WARP_SZ: The number of threads in a warp: 32.
%SP %SPL: Where the function's frame in local memory starts: %SP as a generic address, %SPL as a local one.
__local_depot#: The function's frame in local memory: arrays and values that could not stay in registers.
%r#: A virtual 32-bit register. PTX has any number of them; the real ones are handed out when SASS is made.
%rd#: A virtual 64-bit register, which takes two real ones.
%rs#: A virtual 16-bit register.
%f#: A virtual register for a float. PTX has any number of them; the real ones are handed out when SASS is made.
%fd#: A virtual register for a double, which takes two real ones.
%p#: A virtual predicate: true or false in each thread.
.version: The version of PTX. A driver refuses one that is newer than it knows.
.target: The oldest architecture that this code may run on.
.address_size: The width of a pointer in bits.
.entry: A kernel.
.func: A device function that was not inlined everywhere.
.visible: Other modules and the host can name it.
.extern: Defined elsewhere. For a shared array, its size is given at the launch.
.weak: Visible, but another module's definition may take its place.
.reg: Declares virtual registers.
.param: A parameter, or an argument or result of a call.
.global: A variable in global memory.
.shared: A variable in shared memory, of which each block has its own.
.local: A variable in local memory, which is each thread's own but as far away as global memory.
.const: A variable in constant memory.
.align: Its address is a multiple of this many bytes.
.ptr: The parameter is a pointer, to this space and with this alignment.
.maxntid: The largest block that may launch it: the first of __launch_bounds__.
.reqntid: The one block size that may launch it.
.minnctapersm: How many blocks should fit on a multiprocessor, which limits the registers: the second of __launch_bounds__.
.maxnreg: The most registers that a thread may use.
.reqnctapercluster: The cluster size: __cluster_dims__.
.explicitcluster: It must be launched with a cluster size.
.maxclusterrank: The most blocks that a cluster may have.
.noreturn: The function never returns.
.pragma: A hint for the assembler, such as not to unroll this loop.
.callprototype: The signature of a function that is called through a pointer.
.branchtargets .calltargets: The places that an indirect jump or call can reach.
.loc: The file, line and column that the next instructions come from.
.file: Numbers a source file, for .loc.
.section: Data for debuggers.
)";

} // namespace

const HelpTables ptxHelpTables{ptxOpcodes, ptxModifiers, ptxOperands};

} // namespace kp
