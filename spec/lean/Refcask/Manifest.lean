/-! # Manifests, and the rules by which one follows another -/

namespace Refcask

/-- Everything that the proofs leave open. Nothing here need be finite. -/
structure World where
  /-- Refs, together with all else that a manifest says and the store does not care about. -/
  Refs : Type
  Object : Type
  /-- The contents of a piece of data: a pack, an index, a ref table, settings. -/
  Blob : Type
  reaches : Refs → Object → Prop
  holds : Blob → Object → Prop
  /-- Which refs may follow which, or begin a repository. -/
  legal : Option Refs → Refs → Prop

/-- Where data is stored: `data/EPOCH/SHA256`. -/
structure Key (W : World) where
  epoch : Nat
  blob : W.Blob

/-- The fields of a manifest, but for its parent and its sequence. -/
structure Entry (W : World) where
  id : Nat
  refs : W.Refs
  data : Key W → Prop
  epoch : Nat
  floor : Nat

/--
A digest is identified with what it names, and a manifest holds its parent's digest. So a manifest
is its own entry followed by its parent, its sequence is its length, `a <:+ b` says that parent
links lead from `b` to `a`, and `[]` stands for no pointer at all.
-/
abbrev Manifest (W : World) := List (Entry W)

variable {W : World}

def epoch : Manifest W → Nat
  | [] => 0
  | e :: _ => e.epoch

def floor : Manifest W → Nat
  | [] => 0
  | e :: _ => e.floor

def Names : Manifest W → Key W → Prop
  | [], _ => False
  | e :: _, k => e.data k

def Reaches : Manifest W → W.Object → Prop
  | [], _ => False
  | e :: _, o => W.reaches e.refs o

/-- `m` is in the chain of `top`, at or above its floor. -/
def Retained (top m : Manifest W) : Prop := m <:+ top ∧ m ≠ [] ∧ floor top ≤ m.length

def Retains (top : Manifest W) (k : Key W) : Prop := ∃ m, Retained top m ∧ Names m k

def Covers (data : Key W → Prop) (o : W.Object) : Prop := ∃ k, data k ∧ W.holds k.blob o

/-- The data that `m` names holds every object that its refs reach. -/
def Closed (m : Manifest W) : Prop := ∀ o, Reaches m o → Covers (Names m) o

/-- The ways to compose a pack list. Only `repack` assumes closure, which its walk must establish. -/
inductive Composed (base : Manifest W) (e : Entry W) : Prop
  /-- A push, or any change that keeps the packs: what is newly reachable is in a listed pack. -/
  | extend (keeps : ∀ k, Names base k → ∀ o, W.holds k.blob o → e.data k)
      (connected : ∀ o, W.reaches e.refs o → Reaches base o ∨ Covers e.data o)
  /-- Some packs give way to their union. -/
  | merge (union : Key W) (listed : e.data union)
      (sameRefs : ∀ o, W.reaches e.refs o → Reaches base o)
      (absorbs : ∀ k, Names base k → ∀ o, W.holds k.blob o → e.data k ∨ W.holds union.blob o)
  /-- All packs give way to the closure of any `older` refs, and to what that lacks. -/
  | repack (older : W.Refs) (full : ∀ o, W.reaches older o → Covers e.data o)
      (catchUp : ∀ o, W.reaches e.refs o → ¬ W.reaches older o → Covers e.data o)
  /-- Refs come back from `old` with its packs. Refs that stay as they are keep theirs. -/
  | restore (old : Manifest W) (published : old <:+ base)
      (revives : ∀ k, Names old k → ∀ o, W.holds k.blob o → e.data k)
      (sources : ∀ o, W.reaches e.refs o →
        Reaches old o ∨ Reaches base o ∧ ∀ k, Names base k → W.holds k.blob o → e.data k)
  /-- A creation or a purge. -/
  | clear (empty : ∀ o, ¬ W.reaches e.refs o)

/-- What a writer makes sure of, from its observation `base` alone. -/
structure Successor (base : Manifest W) (e : Entry W) : Prop where
  legal : W.legal (base.head?.map Entry.refs) e.refs
  composed : Composed base e
  safeData : ∀ k, e.data k → Retains base k ∨ k.epoch = epoch base
  epochGrows : epoch base ≤ e.epoch
  floorGrows : floor base ≤ e.floor
  floorExists : e.floor ≤ base.length + 1

/-- Every link obeys the rules. -/
inductive Chain : Manifest W → Prop
  | absent : Chain []
  | next {base e} : Chain base → Successor base e → Chain (e :: base)

theorem Composed.closed {base : Manifest W} {e : Entry W} (rule : Composed base e)
    (earlier : ∀ m, m <:+ base → Closed m) : Closed (e :: base) := by
  intro o (reached : W.reaches e.refs o)
  show Covers e.data o
  have inherited := earlier base (List.suffix_refl base) o
  cases rule with
  | extend keeps connected => grind [Covers]
  | merge union listed sameRefs absorbs => grind [Covers]
  | repack older full catchUp => grind
  | restore old published revives sources =>
    have := earlier old published o
    grind [Covers]
  | clear empty => exact absurd reached (empty o)

theorem Chain.closed {top : Manifest W} (chain : Chain top) : ∀ m, m <:+ top → Closed m := by
  induction chain with
  | absent => simp [Closed, Reaches]
  | next _ successor earlier =>
    intro m link
    rcases List.suffix_cons_iff.mp link with rfl | older
    · exact successor.composed.closed earlier
    · exact earlier m older

theorem Chain.grows {top m : Manifest W} (chain : Chain top) (link : m <:+ top) :
    epoch m ≤ epoch top ∧ floor m ≤ floor top := by
  induction chain with
  | absent => simp_all
  | next _ successor earlier =>
    rcases List.suffix_cons_iff.mp link with rfl | older
    · simp
    · exact ⟨Nat.le_trans (earlier older).1 successor.epochGrows,
        Nat.le_trans (earlier older).2 successor.floorGrows⟩

/-- A publication retains nothing new but itself. -/
theorem Successor.retained {base m : Manifest W} {e : Entry W} (successor : Successor base e)
    (kept : Retained (e :: base) m) : m = e :: base ∨ Retained base m := by
  obtain ⟨link, present, aboveFloor⟩ := kept
  exact (List.suffix_cons_iff.mp link).imp_right
    fun older => ⟨older, present, Nat.le_trans successor.floorGrows aboveFloor⟩

/-- Why collection is safe: what is garbage to a published manifest is garbage for ever. -/
theorem Chain.garbage_stays {top g : Manifest W} {k : Key W} (chain : Chain top) (link : g <:+ top)
    (older : k.epoch < epoch g) (unnamed : ¬ Retains g k) : ¬ Retains top k := by
  induction chain with
  | absent => simp_all
  | next before successor earlier =>
    rcases List.suffix_cons_iff.mp link with rfl | link
    · exact unnamed
    intro ⟨m, kept, named⟩
    rcases successor.retained kept with rfl | kept
    · have := successor.safeData k named
      have := before.grows link
      grind
    · exact earlier link ⟨m, kept, named⟩

/-- The same holds for manifests. -/
theorem Chain.orphan_stays {top g m : Manifest W} (chain : Chain top) (link : g <:+ top)
    (older : m.length ≤ g.length) (orphan : ¬ Retained g m) : ¬ Retained top m :=
  fun ⟨published, present, aboveFloor⟩ =>
    orphan ⟨List.suffix_of_suffix_length_le published link older, present,
      Nat.le_trans (chain.grows link).2 aboveFloor⟩

end Refcask
