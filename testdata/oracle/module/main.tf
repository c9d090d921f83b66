variable "typed" {
  type = object({
    name  = string
    port  = optional(number, 80)
    tags  = optional(map(string), {})
    inner = optional(object({ on = optional(bool, true), list = optional(list(string)) }), {})
  })
  default = { name = 1, extra = "dropped", port = null }
}

variable "list_of_objects" {
  type    = list(object({ a = string, b = optional(set(number), [3, 1, 3]) }))
  default = [{ a = true }, { a = "x", b = ["2"] }]
}

variable "any_list" {
  type    = list(any)
  default = [1, "a", true]
}

variable "any_map" {
  type    = map(any)
  default = { a = [1], b = ["x", 2] }
}

variable "null_string" {
  type    = string
  default = null
}

variable "null_list" {
  type    = list(string)
  default = null
}

variable "secret" {
  type      = string
  default   = "hunter2"
  sensitive = true
}

locals {
  x        = "X"
  t        = true
  f        = false
  l        = ["a", "b"]
  template = "Hello, $${name}%%{ for i in list } $${i}%%{ endfor }"
  people   = [{ name = "ann", age = 30, pets = [{ n = "a" }, { n = "b" }] }, { name = "bo", age = 4, pets = [] }]
}
