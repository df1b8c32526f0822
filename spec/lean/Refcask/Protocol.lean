import Refcask.Manifest

/-!
# The protocol

There is no list of writers. An observation, once made, may be used by anyone at any later time, and
a swap, once sent, may reach the store at any later time, as often as it likes. That covers any
number of writers and collectors, reused observations, fresh attempts, resends and crashes.
-/

namespace Refcask

/-- ETags, and the one thing assumed of them: two bodies never share one. -/
structure Store (W : World) where
  ETag : Type
  tags : ETag → Manifest W → Prop
  /-- Stands for `If-None-Match`. -/
  none : ETag
  none_tags : tags none []
  faithful : ∀ {t a b}, tags t a → tags t b → a = b

variable {W : World} {S : Store W}

structure Observation (S : Store W) where
  manifest : Manifest W
  etag : S.ETag
  /-- Ghost: how many writes the pointer had seen. -/
  writes : Nat

structure State (S : Store W) where
  pointer : Manifest W := []
  etag : S.ETag := S.none
  hasManifest : Manifest W → Prop := fun _ => False
  hasData : Key W → Prop := fun _ => False
  /-- All that a writer can know: that an upload once succeeded, not that it is still there. -/
  uploadedManifest : Manifest W → Prop := fun _ => False
  uploadedData : Key W → Prop := fun _ => False
  observed : Observation S → Prop := fun _ => False
  sent : Observation S → Entry W → Prop := fun _ _ => False
  /-- Ghost: the manifests whose swap has landed, and their number. -/
  landed : Manifest W → Prop := fun _ => False
  writes : Nat := 0

def add {α : Type} (set : α → Prop) (a : α) : α → Prop := fun b => b = a ∨ set b
def remove {α : Type} (set : α → Prop) (a : α) : α → Prop := fun b => b ≠ a ∧ set b

inductive Step : State S → State S → Prop
  | observe {s} :
      Step s { s with observed := add s.observed ⟨s.pointer, s.etag, s.writes⟩ }
  | uploadData {s} (k) :
      Step s { s with hasData := add s.hasData k, uploadedData := add s.uploadedData k }
  | uploadManifest {s} (m) :
      Step s { s with hasManifest := add s.hasManifest m,
                      uploadedManifest := add s.uploadedManifest m }
  | send {s} (o e) (seen : s.observed o) (successor : Successor o.manifest e)
      (manifest : s.uploadedManifest (e :: o.manifest))
      (data : ∀ k, e.data k → Retains o.manifest k ∨ s.uploadedData k) :
      Step s { s with sent := fun o' e' => o' = o ∧ e' = e ∨ s.sent o' e' }
  | land {s} (o e etag) (sent : s.sent o e) (ifMatch : o.etag = s.etag)
      (tagged : S.tags etag (e :: o.manifest)) :
      Step s { s with pointer := e :: o.manifest, etag,
                      landed := add s.landed (e :: o.manifest), writes := s.writes + 1 }
  /-- A collector deletes by the manifest `g` that it published, however long ago. -/
  | sweepData {s} (g k) (published : s.landed g) (older : k.epoch < epoch g)
      (unnamed : ¬ Retains g k) :
      Step s { s with hasData := remove s.hasData k }
  | sweepManifest {s} (g m) (published : s.landed g) (older : m.length ≤ g.length)
      (orphan : ¬ Retained g m) :
      Step s { s with hasManifest := remove s.hasManifest m }

inductive Steps : State S → State S → Prop
  | refl {s} : Steps s s
  | step {s t u} : Steps s t → Step t u → Steps s u

theorem Steps.trans {s t u : State S} (first : Steps s t) (second : Steps t u) : Steps s u := by
  induction second with
  | refl => exact first
  | step _ last earlier => exact earlier.step last

abbrev Reachable (s : State S) : Prop := Steps {} s

end Refcask
